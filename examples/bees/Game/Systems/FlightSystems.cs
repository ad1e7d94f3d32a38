#nullable enable
using Tickstone;

// What every bee does, whatever its task.
namespace Bees
{
    /// <summary>Now and then gives an idle bee a task.</summary>
    [EcsSystem(Order = Stage.Decide, Parallel = true)]
    [Without(typeof(Hunting), typeof(Fetching), typeof(Carrying))]
    public sealed partial class Decide
    {
        private void Each(Entity bee, in Team team, in Role role, in Census census, ref RandomStream random, Commands commands)
        {
            Urges urges = census.Of(team.Side).Urges;
            float roll = random.NextFloat();
            if (urges.StartsHunt(role, roll))
            {
                commands.Add(bee, new Hunting { Prey = census.Of(team.Enemy).RandomBee(ref random) });
            }
            else if (urges.StartsFetch(role, roll))
            {
                commands.Add(bee, new Fetching { Tile = census.RandomStack(ref random) });
            }
        }
    }

    /// <summary>Flocks and moves. Allies are read from the census, so no thread sees another's half-finished work.</summary>
    [EcsSystem(Order = Stage.Fly, Parallel = true)]
    public sealed partial class Fly
    {
        private void Each(ref Position position, ref Velocity velocity, in Team team, in Census census, ref RandomStream random, in TickTime time)
        {
            Swarm allies = census.Of(team.Side);
            Vec3 liked = allies.RandomPosition(ref random);
            Vec3 disliked = allies.RandomPosition(ref random);
            Motion.Flock(position.Value, ref velocity.Value, liked, disliked, random.NextInCube(), time.Delta);
            Motion.Move(ref position.Value, ref velocity.Value, time.Delta);
        }
    }
}
