#nullable enable
using System;
using System.Collections.Generic;
using Tickstone;
using Tickstone.Engine;
using UnityEngine;

namespace Bees
{
    /// <summary>Add this to an empty GameObject, and press Play. It needs no runner, since nothing is networked.</summary>
    [AddComponentMenu("Tickstone/Samples/Bee Battle")]
    public sealed class BeeBattle : MonoBehaviour
    {
        /// <summary>How many bees the battle starts with.</summary>
        [Range(100, 100_000)]
        public int Bees = 20_000;

        private readonly Dictionary<uint, InstanceDrawer> drawers = new Dictionary<uint, InstanceDrawer>();
        private readonly List<Material> materials = new List<Material>();
        private World? world;

        private void OnEnable()
        {
            if (Camera.main != null)
            {
                Camera.main.transform.SetPositionAndRotation(new Vector3(0, 30, -62), Quaternion.Euler(24, 0, 0));
            }
        }

        private void OnDisable()
        {
            world?.Dispose();
            world = null;
            materials.ForEach(Destroy);
            materials.Clear();
            drawers.Clear();
        }

        private void Update()
        {
            if (world == null)
            {
                // On a slow machine the battle slows down, instead of running ever more ticks in a frame.
                world = new World(new WorldOptions { MaxCatchUp = 1, Systems = type => type.Assembly == typeof(Battle).Assembly });
                Battle.Start(world, new Settings(Bees, resources: Bees / 10));
            }

            if (!world.IsDisposed)
            {
                world.Update(Time.deltaTime);
                Draw(world.GetSystem<DrawBees>().Instances);
                Draw(world.GetSystem<DrawResources>().Instances);
                Draw(world.GetSystem<DrawBlood>().Instances);
                Draw(world.GetSystem<DrawDebris>().Instances);
                foreach (InstanceDrawer drawer in drawers.Values)
                {
                    drawer.Flush();
                }
            }
        }

        private void Draw(InstanceBuffer instances)
        {
            ReadOnlySpan<System.Numerics.Matrix4x4> matrices = instances.Matrices;
            ReadOnlySpan<uint> colours = instances.Colours;
            InstanceDrawer? drawer = null;
            for (int index = 0; index < matrices.Length; index++)
            {
                drawer = drawer != null && colours[index] == colours[index - 1] ? drawer : DrawerOf(colours[index]);
                drawer.Add(matrices[index]);
            }
        }

        private InstanceDrawer DrawerOf(uint colour)
        {
            if (!drawers.TryGetValue(colour, out InstanceDrawer? drawer))
            {
                materials.Add(Placeholder.Material(new Color((byte)(colour >> 16) / 255f, (byte)(colour >> 8) / 255f, (byte)colour / 255f)));
                drawers[colour] = drawer = new InstanceDrawer(Placeholder.Box, materials[materials.Count - 1]);
            }

            return drawer;
        }
    }
}
