#nullable enable
using System;
using System.Runtime.InteropServices;

// C# has no integer type parameters, so each size is a type of its own that forwards to InlineText.
namespace Tickstone
{
    /// <summary>Up to 16 bytes of UTF-8, stored inline so that a component stays unmanaged.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct FixedString16 : IEquatable<FixedString16>
    {
        /// <summary>The most bytes that it holds.</summary>
        public const int Capacity = 16;

        private fixed uint words[1 + (Capacity / 4)];

        /// <summary>Stores text, or throws if it does not fit.</summary>
        public FixedString16(ReadOnlySpan<char> text) => this = InlineText.Make<FixedString16>(text, truncate: false);

        /// <summary>The length in bytes.</summary>
        public readonly int Length => InlineText.Utf8Of(in this).Length;

        /// <summary>Stores text, or throws if it does not fit. Null is empty.</summary>
        public static implicit operator FixedString16(string? text) => new FixedString16(text);

        /// <summary>Whether the texts are the same.</summary>
        public static bool operator ==(in FixedString16 a, in FixedString16 b) => InlineText.Utf8Of(in a).SequenceEqual(InlineText.Utf8Of(in b));

        /// <summary>Whether the texts differ.</summary>
        public static bool operator !=(in FixedString16 a, in FixedString16 b) => !(a == b);

        /// <summary>Stores as many whole characters as fit.</summary>
        public static FixedString16 Truncate(ReadOnlySpan<char> text) => InlineText.Make<FixedString16>(text, truncate: true);

        /// <summary>Writes the characters without allocating, and returns how many there are.</summary>
        public readonly int CopyTo(Span<char> destination) => InlineText.CopyTo(in this, destination);

        /// <inheritdoc/>
        public readonly bool Equals(FixedString16 other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is FixedString16 other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Raw.Hash(InlineText.Utf8Of(in this)).GetHashCode();

        /// <summary>The text.</summary>
        public override readonly string ToString() => InlineText.TextOf(in this);
    }

    /// <summary>Up to 32 bytes of UTF-8, stored inline so that a component stays unmanaged.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct FixedString32 : IEquatable<FixedString32>
    {
        /// <summary>The most bytes that it holds.</summary>
        public const int Capacity = 32;

        private fixed uint words[1 + (Capacity / 4)];

        /// <summary>Stores text, or throws if it does not fit.</summary>
        public FixedString32(ReadOnlySpan<char> text) => this = InlineText.Make<FixedString32>(text, truncate: false);

        /// <summary>The length in bytes.</summary>
        public readonly int Length => InlineText.Utf8Of(in this).Length;

        /// <summary>Stores text, or throws if it does not fit. Null is empty.</summary>
        public static implicit operator FixedString32(string? text) => new FixedString32(text);

        /// <summary>Whether the texts are the same.</summary>
        public static bool operator ==(in FixedString32 a, in FixedString32 b) => InlineText.Utf8Of(in a).SequenceEqual(InlineText.Utf8Of(in b));

        /// <summary>Whether the texts differ.</summary>
        public static bool operator !=(in FixedString32 a, in FixedString32 b) => !(a == b);

        /// <summary>Stores as many whole characters as fit.</summary>
        public static FixedString32 Truncate(ReadOnlySpan<char> text) => InlineText.Make<FixedString32>(text, truncate: true);

        /// <summary>Writes the characters without allocating, and returns how many there are.</summary>
        public readonly int CopyTo(Span<char> destination) => InlineText.CopyTo(in this, destination);

        /// <inheritdoc/>
        public readonly bool Equals(FixedString32 other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is FixedString32 other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Raw.Hash(InlineText.Utf8Of(in this)).GetHashCode();

        /// <summary>The text.</summary>
        public override readonly string ToString() => InlineText.TextOf(in this);
    }

    /// <summary>Up to 64 bytes of UTF-8, stored inline so that a component stays unmanaged.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct FixedString64 : IEquatable<FixedString64>
    {
        /// <summary>The most bytes that it holds.</summary>
        public const int Capacity = 64;

        private fixed uint words[1 + (Capacity / 4)];

        /// <summary>Stores text, or throws if it does not fit.</summary>
        public FixedString64(ReadOnlySpan<char> text) => this = InlineText.Make<FixedString64>(text, truncate: false);

        /// <summary>The length in bytes.</summary>
        public readonly int Length => InlineText.Utf8Of(in this).Length;

        /// <summary>Stores text, or throws if it does not fit. Null is empty.</summary>
        public static implicit operator FixedString64(string? text) => new FixedString64(text);

        /// <summary>Whether the texts are the same.</summary>
        public static bool operator ==(in FixedString64 a, in FixedString64 b) => InlineText.Utf8Of(in a).SequenceEqual(InlineText.Utf8Of(in b));

        /// <summary>Whether the texts differ.</summary>
        public static bool operator !=(in FixedString64 a, in FixedString64 b) => !(a == b);

        /// <summary>Stores as many whole characters as fit.</summary>
        public static FixedString64 Truncate(ReadOnlySpan<char> text) => InlineText.Make<FixedString64>(text, truncate: true);

        /// <summary>Writes the characters without allocating, and returns how many there are.</summary>
        public readonly int CopyTo(Span<char> destination) => InlineText.CopyTo(in this, destination);

        /// <inheritdoc/>
        public readonly bool Equals(FixedString64 other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is FixedString64 other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Raw.Hash(InlineText.Utf8Of(in this)).GetHashCode();

        /// <summary>The text.</summary>
        public override readonly string ToString() => InlineText.TextOf(in this);
    }

    /// <summary>Up to 256 bytes of UTF-8, stored inline so that a component stays unmanaged.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct FixedString256 : IEquatable<FixedString256>
    {
        /// <summary>The most bytes that it holds.</summary>
        public const int Capacity = 256;

        private fixed uint words[1 + (Capacity / 4)];

        /// <summary>Stores text, or throws if it does not fit.</summary>
        public FixedString256(ReadOnlySpan<char> text) => this = InlineText.Make<FixedString256>(text, truncate: false);

        /// <summary>The length in bytes.</summary>
        public readonly int Length => InlineText.Utf8Of(in this).Length;

        /// <summary>Stores text, or throws if it does not fit. Null is empty.</summary>
        public static implicit operator FixedString256(string? text) => new FixedString256(text);

        /// <summary>Whether the texts are the same.</summary>
        public static bool operator ==(in FixedString256 a, in FixedString256 b) => InlineText.Utf8Of(in a).SequenceEqual(InlineText.Utf8Of(in b));

        /// <summary>Whether the texts differ.</summary>
        public static bool operator !=(in FixedString256 a, in FixedString256 b) => !(a == b);

        /// <summary>Stores as many whole characters as fit.</summary>
        public static FixedString256 Truncate(ReadOnlySpan<char> text) => InlineText.Make<FixedString256>(text, truncate: true);

        /// <summary>Writes the characters without allocating, and returns how many there are.</summary>
        public readonly int CopyTo(Span<char> destination) => InlineText.CopyTo(in this, destination);

        /// <inheritdoc/>
        public readonly bool Equals(FixedString256 other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is FixedString256 other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Raw.Hash(InlineText.Utf8Of(in this)).GetHashCode();

        /// <summary>The text.</summary>
        public override readonly string ToString() => InlineText.TextOf(in this);
    }
}
