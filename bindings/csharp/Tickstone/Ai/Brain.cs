#nullable enable

// The native library registers this in every world, and its fields here must match its own.
namespace Tickstone
{
    /// <summary>Makes an entity think. Changing its asset or removing it aborts what is running, and leaves the keys.</summary>
    [Component]
    public partial struct Brain
    {
        /// <summary>Its tree.</summary>
        public AssetRef<BehaviourTree> Asset;

        /// <summary>The entity that holds its shared keys. Without one, it holds them itself.</summary>
        public Entity Squad;

        /// <summary>Names the tree, and the squad if there is one.</summary>
        public Brain(AssetRef<BehaviourTree> asset, Entity squad = default) => (Asset, Squad) = (asset, squad);
    }
}
