#nullable enable
namespace Tickstone
{
    /// <summary>
    /// The base of every <see cref="NetAssetObjectAttribute">[NetAssetObject]</see> class. Worlds and threads share an asset, so
    /// nothing may change one. An asset of a built-in type that has no class of its own is of this class.
    /// </summary>
    public class Asset
    {
        /// <summary>Its <c>Guid</c>.</summary>
        public AssetId Id { get; internal set; }

        /// <summary>Its <c>name</c>.</summary>
        public string Name { get; internal set; } = "";

        /// <summary>Its name.</summary>
        public override string ToString() => Name;
    }
}
