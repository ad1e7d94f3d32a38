#nullable enable
using Tickstone;

// Hunters work in parallel and only report their stings. One thread then judges them, so nobody dies twice.
namespace Bees
{
    /// <summary>Chases the prey and stings it, or picks another if it is gone.</summary>
    [EcsSystem(Order = Stage.Steer, Parallel = true)]
    public sealed partial class Hunt
    {
        private void Each(
            Entity bee, ref Hunting hunting, in Position position, ref Velocity velocity, in Team team, ReadOnlyLookup<Position> positions,
            in Census census, in Referee referee, ref RandomStream random, in TickTime time, Commands commands)
        {
            if (positions.TryGet(hunting.Prey, out Position prey))
            {
                if (Motion.Approach(position.Value, ref velocity.Value, prey.Value, Motion.HuntingSpeed, time.Delta))
                {
                    commands.Append(referee.Entity, new Sting { Attacker = bee, Victim = hunting.Prey });
                }
            }
            else if (census.Of(team.Enemy) is { Count: > 0 } enemies)
            {
                hunting.Prey = enemies.RandomBee(ref random);
            }
            else
            {
                commands.SetEnabled<Hunting>(bee, false);
            }
        }
    }

    /// <summary>Carries out this tick's stings one by one. The dead do not sting, so of two that attack each other one lives.</summary>
    [EcsSystem(Order = Stage.Judge)]
    public sealed partial class JudgeStings
    {
        private void Run(World world, in Referee referee, ref RandomStream random, Commands commands)
        {
            DynamicBuffer<Sting> stings = world.Buffer<Sting>(referee.Entity);

            // The stings arrive team by team. A toss for which end to start from gives neither the first blow.
            bool isBackward = random.Chance(0.5f);
            for (int turn = 0, count = stings.Count; turn < count; turn++)
            {
                Sting sting = stings[isBackward ? count - 1 - turn : turn];
                if (world.IsAlive(sting.Attacker) && world.IsAlive(sting.Victim))
                {
                    ThrowRemains(world, sting, ref random, commands);
                    Kill(world, sting);
                }
            }

            stings.Clear();
        }

        private static void ThrowRemains(World world, Sting sting, ref RandomStream random, Commands commands)
        {
            Prefabs prefabs = world.ReadSingleton<Prefabs>();
            Position position = world.Read<Position>(sting.Victim);
            Side side = world.Read<Team>(sting.Victim).Side;
            Vec3 blow = world.Read<Velocity>(sting.Attacker).Value;
            for (int drop = 0; drop < Spawning.BloodPerKill; drop++)
            {
                commands.Set(Throw(prefabs.Blood, ref random), new Blood { Size = Spawning.BloodSize(ref random) });
            }

            for (int piece = 0; piece < Spawning.DebrisPerKill; piece++)
            {
                commands.Set(Throw(prefabs.Debris, ref random), new Debris { Size = Spawning.DebrisSize(ref random), Side = side });
            }

            Entity Throw(Entity prefab, ref RandomStream random)
            {
                Entity particle = commands.Instantiate(prefab);
                commands.Set(particle, position);
                commands.Set(particle, new Velocity(Spawning.Spray(blow, ref random)));
                return particle;
            }
        }

        private static void Kill(World world, Sting sting)
        {
            if (world.TryGet(sting.Victim, out Carrying carrying))
            {
                world.SetEnabled<Carried>(carrying.Load, false);
                world.Add(carrying.Load, new Falling());
            }

            world.Destroy(sting.Victim);
            world.SetEnabled<Hunting>(sting.Attacker, false);
            world.Singleton<Tally>().Kills++;
        }
    }
}
