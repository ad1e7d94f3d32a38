#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Says how its scene's navigation mesh is baked, and gives that mesh to each world that loads the scene.</summary>
    [AddComponentMenu("Tickstone/Navigation Level"), RequireComponent(typeof(EntityAuthoring))]
    public sealed class NavigationLevel : ComponentAuthoring
    {
        /// <summary>What Bake Navigation Mesh wrote.</summary>
        public TextAsset? File;

        /// <summary>The layers whose colliders are baked.</summary>
        public LayerMask Layers = -1;

        /// <summary>How they are baked.</summary>
        public BakeSettings Settings = DefaultSettings();

        /// <summary>The library's defaults, in tiles, since a terrain is too large for one.</summary>
        public static BakeSettings DefaultSettings() => new BakeSettings { TileSize = 128 };

        /// <inheritdoc/>
        public override void AddTo(World world, Entity entity)
        {
            using NavigationMesh mesh = NavigationMesh.Load(File != null ? File.bytes : throw new TickstoneException(ErrorKind.InvalidArgument, $"The Navigation Level of '{name}' needs a file."));
            world.SetNavMesh(mesh);
        }
    }
}
