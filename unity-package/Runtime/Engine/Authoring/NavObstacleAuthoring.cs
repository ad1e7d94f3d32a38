#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Makes the entity cut a hole in the navigation mesh.</summary>
    [AddComponentMenu("Tickstone/Nav Obstacle")]
    public sealed class NavObstacleAuthoring : ComponentAuthoring<NavObstacle>
    {
        private void Reset() => Value = NavObstacle.Box(1, 1, 1);
    }
}
