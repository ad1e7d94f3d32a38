#nullable enable
using System;
using System.Collections.Generic;
using Tickstone;
using Tickstone.Engine;
using UnityEngine;

namespace Arena
{
    /// <summary>Draws a world as boxes.</summary>
    internal sealed class ArenaView : IDisposable
    {
        private readonly List<Material> materials = new List<Material>();
        private readonly List<Matrix4x4> blocks = new List<Matrix4x4>();
        private readonly InstanceDrawer floor, walls, heroes, monsters, missiles;

        public ArenaView()
        {
            (floor, walls) = (Drawer(0.2f, 0.22f, 0.25f), Drawer(0.5f, 0.52f, 0.55f));
            (heroes, monsters, missiles) = (Drawer(0.3f, 0.64f, 1), Drawer(0.8f, 0.2f, 0.2f), Drawer(1, 0.7f, 0.1f));
            foreach ((Vec3 centre, Vec3 size) in Level.Blocks())
            {
                blocks.Add(Matrix4x4.TRS(centre.ToUnity(), Quaternion.identity, size.ToUnity()));
            }
        }

        public void Draw(World world)
        {
            for (int index = 0; index < blocks.Count; index++)
            {
                (index == 0 ? floor : walls).Add(blocks[index]);
            }

            heroes.Add(world.Query().With<Hero>(), new Vector3(0.8f, 1.8f, 0.8f));
            missiles.Add(world.Query().With<Missile>(), new Vector3(0.5f, 0.5f, 0.5f));

            // A monster's position is at its feet, so half of its box is in the floor.
            monsters.Add(world.Query().With<Monster>(), new Vector3(0.8f, 2.4f, 0.8f));
            floor.Flush();
            walls.Flush();
            heroes.Flush();
            monsters.Flush();
            missiles.Flush();
        }

        public void Dispose() => materials.ForEach(UnityEngine.Object.Destroy);

        private InstanceDrawer Drawer(float red, float green, float blue)
        {
            materials.Add(Placeholder.Material(new Color(red, green, blue)));
            return new InstanceDrawer(Placeholder.Box, materials[materials.Count - 1]);
        }
    }
}
