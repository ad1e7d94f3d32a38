#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Draws the debug lines of the runner's world as gizmos.</summary>
    [AddComponentMenu("Tickstone/Tickstone Gizmos"), RequireComponent(typeof(TickstoneRunner))]
    public sealed class TickstoneGizmos : MonoBehaviour
    {
        /// <summary>What to draw.</summary>
        public DebugLayers Layers = DebugLayers.Colliders | DebugLayers.Contacts | DebugLayers.NavMesh | DebugLayers.NavPaths | DebugLayers.NavAgents;

        /// <summary>How far from the camera to draw.</summary>
        [Range(1, 500)]
        public float Reach = 40;

        private void OnDrawGizmos()
        {
            if (GetComponent<TickstoneRunner>().World is not World world || Camera.current == null)
            {
                return;
            }

            foreach (DebugLine line in world.DebugLines(Layers, Camera.current.transform.position.ToTickstone(), Reach))
            {
                Gizmos.color = new Color32((byte)(line.Color >> 24), (byte)(line.Color >> 16), (byte)(line.Color >> 8), (byte)line.Color);
                Gizmos.DrawLine(line.From.ToUnity(), line.To.ToUnity());
            }
        }
    }
}
