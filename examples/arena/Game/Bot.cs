#nullable enable
using System;
using Tickstone;

namespace Arena
{
    /// <summary>Plays from what its world shows, as a person would.</summary>
    public static class Bot
    {
        public static Controls Decide(World world)
        {
            if (!TryFindOwnHero(world, out Entity hero))
            {
                return default;
            }

            Vec3 here = world.Read<Position>(hero).Value;
            Vec3 toPrey = NearestMonster(world, here) ?? Vec3.Zero;
            (float distance, Vec3 ahead) = (toPrey.Length, Level.Flat(toPrey).Normalized);

            // It roams round its camp, and backs away from whatever is close.
            float turn = (float)((world.Time.Seconds * 0.4) + (world.LocalPlayer % 100));
            Vec3 roam = Level.Flat(Level.Camp(world.LocalPlayer) + (new Vec3(MathF.Cos(turn), 0, MathF.Sin(turn)) * 10) - here).ClampLength(1);
            bool sees = distance > 0;
            return new Controls
            {
                Walk = (roam - (ahead * (distance < 6 ? 1.2f : 0))).ClampLength(1),
                Aim = toPrey.Normalized,
                Shoot = sees,
                Fireball = sees && distance < 20,
                Dash = sees && distance < 2,
            };
        }

        public static bool TryFindOwnHero(World world, out Entity hero)
        {
            foreach (Batch batch in world.Query().With<Hero>().Read<Owner>())
            {
                ReadOnlySpan<Owner> owners = batch.Read<Owner>();
                for (int row = 0; row < batch.Count; row++)
                {
                    if (owners[row].Client == world.LocalPlayer)
                    {
                        hero = batch.Entities[row];
                        return true;
                    }
                }
            }

            hero = Entity.Null;
            return false;
        }

        /// <summary>The way to the chest of the nearest monster, as it is drawn.</summary>
        public static Vec3? NearestMonster(World world, Vec3 from)
        {
            Vec3? nearest = null;
            float least = float.MaxValue;
            foreach (Batch batch in world.Query().With<Monster>().Read<DisplayPose>())
            {
                foreach (ref readonly DisplayPose pose in batch.Read<DisplayPose>())
                {
                    Vec3 way = pose.Position + (Vec3.Up * 0.8f) - from;
                    if (way.LengthSquared < least)
                    {
                        (nearest, least) = (way, way.LengthSquared);
                    }
                }
            }

            return nearest;
        }
    }
}
