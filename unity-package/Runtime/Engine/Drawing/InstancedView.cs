#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Draws every entity of one type as an instance of a mesh. Put it beside the runner, for types too numerous for GameObjects.</summary>
    [AddComponentMenu("Tickstone/Instanced View"), RequireComponent(typeof(TickstoneRunner))]
    public sealed class InstancedView : MonoBehaviour
    {
        /// <summary>The name of the replicator or component whose entities are drawn. This and the next two are read when it is enabled.</summary>
        [TypeName]
        public string TypeName = "";

        /// <summary>The mesh.</summary>
        public Mesh Mesh = null!;

        /// <summary>It must have GPU instancing enabled.</summary>
        public Material Material = null!;

        /// <summary>The scale of every instance.</summary>
        public Vector3 Scale = Vector3.one;

        private (TickstoneRunner Runner, ComponentType Type, InstanceDrawer Drawer)? parts;
        private bool hasLooked;

        private void OnEnable() => (parts, hasLooked) = (null, false);

        private void LateUpdate()
        {
            // Once, so that a mistake in the fields is reported once.
            if (!hasLooked)
            {
                hasLooked = true;
                parts = (GetComponent<TickstoneRunner>(), ComponentType.Named(TypeName), new InstanceDrawer(Mesh, Material));
            }

            if (parts is var (runner, type, drawer) && runner.World is { IsDisposed: false } world)
            {
                drawer.Add(world.Query().With(type), Scale);
                drawer.Flush();
            }
        }
    }
}
