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

    /// <summary>
    /// Picks the two allies that a bee heeds. It is apart from <see cref="Fly"/> because these reads miss the cache, and in
    /// a short loop the processor waits for several of them at once.
    /// </summary>
    [EcsSystem(Order = Stage.Decide, Parallel = true)]
    public sealed partial class PickAllies
    {
        private void Each(ref Allies allies, in Team team, in Census census, ref RandomStream random)
        {
            Swarm swarm = census.Of(team.Side);
            allies.Liked = swarm.RandomPosition(ref random);
            allies.Disliked = swarm.RandomPosition(ref random);
        }
    }

    /// <summary>Flocks, moves and bounces.</summary>
    [EcsSystem(Order = Stage.Fly, Parallel = true)]
    public sealed partial class Fly
    {
        private void Each(ref Position position, ref Velocity velocity, in Allies allies, ref RandomStream random, in TickTime time)
        {
            Motion.Flock(position.Value, ref velocity.Value, allies.Liked, allies.Disliked, random.NextInCube(), time.Delta);
            Motion.Move(ref position.Value, ref velocity.Value, time.Delta);
        }
    }
}
