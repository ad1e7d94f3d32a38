#nullable enable
using System;
using System.Text;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A hash of the name of an attribute, tag, cue or signal. <see cref="WorldAbilities.NameOf"/> gives its text.</summary>
    public readonly unsafe struct NameKey : IEquatable<NameKey>
    {
        /// <summary>How much room <see cref="Encode"/> needs.</summary>
        internal const int MostBytes = 512;

        /// <summary>The key of a name. Letter case counts. It takes a native call, so keep one that is used often.</summary>
        public NameKey(string name)
        {
            TickstoneRuntime.EnsureLoaded();
            byte* text = stackalloc byte[MostBytes];
            uint key;
            Errors.Check(Native.tks_name_key(text, Encode(name, text), &key));
            Bits = key;
        }

        /// <summary>The hash. Zero is no name.</summary>
        public uint Bits { get; }

        /// <summary>The key of a name.</summary>
        public static implicit operator NameKey(string name) => new NameKey(name);

        /// <summary>Whether they are of the same name.</summary>
        public static bool operator ==(NameKey a, NameKey b) => a.Bits == b.Bits;

        /// <summary>Whether they are of different names.</summary>
        public static bool operator !=(NameKey a, NameKey b) => a.Bits != b.Bits;

        /// <inheritdoc/>
        public bool Equals(NameKey other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is NameKey other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => (int)Bits;

        /// <inheritdoc/>
        public override string ToString() => $"name {Bits:x8}";

        /// <summary>Writes a name as UTF-8, and returns its length.</summary>
        internal static nuint Encode(string name, byte* room) => Encoding.UTF8.GetByteCount(name ?? throw new ArgumentNullException(nameof(name))) <= MostBytes
            ? (nuint)Encoding.UTF8.GetBytes(name, new Span<byte>(room, MostBytes))
            : throw new TickstoneException(ErrorKind.LimitReached, $"A name has at most {MostBytes} bytes.");
    }
}
