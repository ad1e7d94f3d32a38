#nullable enable
using System;

namespace Tickstone
{
    /// <summary>
    /// A reference to an asset that components, RPCs and timers can hold. It is only the asset's id, so it is networked, saved and
    /// rolled back like any number, and after a reload it leads to the new asset. Read it with <c>world.Assets.Get(reference)</c>.
    /// </summary>
    /// <typeparam name="T">The type of the asset.</typeparam>
    public readonly struct AssetRef<T> : IEquatable<AssetRef<T>>
        where T : Asset
    {
        /// <summary>Refers to the asset with this id.</summary>
        public AssetRef(AssetId id) => Id = id;

        /// <summary>The asset's id, or zero.</summary>
        public AssetId Id { get; }

        /// <summary>Whether it refers to nothing, as the default does.</summary>
        public bool IsNull => Id.Value == 0;

        /// <summary>Refers to an asset, or to nothing.</summary>
        public static implicit operator AssetRef<T>(T? asset) => new AssetRef<T>(asset?.Id ?? default);

        /// <summary>Whether they refer to the same asset.</summary>
        public static bool operator ==(AssetRef<T> a, AssetRef<T> b) => a.Id == b.Id;

        /// <summary>Whether they refer to different assets.</summary>
        public static bool operator !=(AssetRef<T> a, AssetRef<T> b) => a.Id != b.Id;

        /// <inheritdoc/>
        public bool Equals(AssetRef<T> other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is AssetRef<T> other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => Id.ToString();
    }
}
