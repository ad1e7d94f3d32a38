#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Makes the entity walk on the navigation mesh.</summary>
    [AddComponentMenu("Tickstone/Nav Agent")]
    public sealed class NavAgentAuthoring : ComponentAuthoring<NavAgent>
    {
        private void Reset() => Value = new NavAgent(3.5f) { TurnSpeed = 8 };
    }
}
