#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Loads an exported collision level into each world, for as long as its scene is a level there.</summary>
    [AddComponentMenu("Tickstone/Collision Level"), RequireComponent(typeof(EntityAuthoring))]
    public sealed class CollisionLevel : ComponentAuthoring
    {
        /// <summary>What Export Collision Level wrote. It stays where it was exported, wherever this object is.</summary>
        public TextAsset? File;

        /// <inheritdoc/>
        public override void AddTo(World world, Entity entity)
        {
            byte[] level = File != null ? File.bytes : throw new TickstoneException(ErrorKind.InvalidArgument, $"The Collision Level of '{name}' needs a file.");
            world.Add(world.Physics.LoadCollisionLevel(level), new Parent(entity));
        }
    }
}
