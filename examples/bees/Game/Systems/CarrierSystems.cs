#nullable enable
using Tickstone;

// A carrier's round: to a stack, and home with its top resource.
namespace Bees
{
    /// <summary>
    /// Flies to a stack and takes its top resource, or picks another stack if it is gone.
    /// It is not parallel, because two bees may reach for one resource.
    /// </summary>
    [EcsSystem(Order = Stage.Steer)]
    public sealed partial class Fetch
    {
        private void Each(
            Entity bee, ref Fetching fetching, in Position position, ref Velocity velocity, in Team team, BufferLookup<Layer> stacks,
            in Census census, in Settings settings, ref RandomStream random, in TickTime time, Commands commands)
        {
            DynamicBuffer<Layer> stack = stacks[census.Tiles[fetching.Tile]];
            int height = stack.Count;
            if (height > 0)
            {
                Vec3 goal = Field.PlaceInStack(fetching.Tile, height - 1, settings.Thickness);
                if (Motion.Approach(position.Value, ref velocity.Value, goal, Motion.FetchingSpeed, time.Delta) && stack.TryPop(out Layer top))
                {
                    commands.SetEnabled<Fetching>(bee, false);
                    commands.Add(bee, new Carrying { Load = top.Resource, Destination = Field.RandomPointInBase(team.Side, ref random) });
                    commands.SetEnabled<Stacked>(top.Resource, false);
                    commands.Add(top.Resource, new Carried { Bee = bee });
                }
            }
            else if (census.Stacks.Count > 0)
            {
                fetching.Tile = census.RandomStack(ref random);
            }
            else
            {
                commands.SetEnabled<Fetching>(bee, false);
            }
        }
    }

    /// <summary>Flies home and lets the load go.</summary>
    [EcsSystem(Order = Stage.Steer, Parallel = true)]
    public sealed partial class Deliver
    {
        private void Each(Entity bee, in Carrying carrying, in Position position, ref Velocity velocity, in TickTime time, Commands commands)
        {
            if (Motion.Approach(position.Value, ref velocity.Value, carrying.Destination, Motion.CarryingSpeed, time.Delta))
            {
                commands.SetEnabled<Carrying>(bee, false);
                commands.SetEnabled<Carried>(carrying.Load, false);
                commands.Add(carrying.Load, new Falling());
            }
        }
    }
}
