#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Makes the entity think.</summary>
    [AddComponentMenu("Tickstone/Brain")]
    public sealed class BrainAuthoring : ComponentAuthoring
    {
        /// <summary>The name of a <see cref="BehaviourTree"/> among the world's assets.</summary>
        public string Tree = "";

        /// <inheritdoc/>
        public override void AddTo(World world, Entity entity) => world.Add(entity, new Brain(world.Assets.Get<BehaviourTree>(Tree)));
    }
}
