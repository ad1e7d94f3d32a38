#nullable enable
using System;

namespace Tickstone
{
    /// <summary>A reference to an asset, which is the same on every peer. Zero is no asset.</summary>
    public readonly struct AssetId : IEquatable<AssetId>
    {
        /// <summary>Wraps an id.</summary>
        public AssetId(ulong value) => Value = value;

        /// <summary>The id.</summary>
        public ulong Value { get; }

        /// <summary>Whether they are the same asset.</summary>
        public static bool operator ==(AssetId a, AssetId b) => a.Value == b.Value;

        /// <summary>Whether they are different assets.</summary>
        public static bool operator !=(AssetId a, AssetId b) => a.Value != b.Value;

        /// <inheritdoc/>
        public bool Equals(AssetId other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is AssetId other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Value.GetHashCode();

        /// <summary>The id as asset files give it.</summary>
        public override string ToString() => $"asset {Value}";
    }
}
