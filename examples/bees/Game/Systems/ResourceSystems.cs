#nullable enable
using Tickstone;

// A resource's life: it appears, falls, waits in a stack, is carried, falls again and bursts.
namespace Bees
{
    /// <summary>Makes resources appear over the middle until the field has its number.</summary>
    [EcsSystem(Order = Stage.Resources), With(typeof(Resource))]
    public sealed partial class Supply
    {
        private void Run(Query resources, in Settings settings, in Prefabs prefabs, ref RandomStream random, in TickTime time, Commands commands)
        {
            for (int left = Spawning.NewResources(settings, resources.Count, time.Delta); left > 0; left--)
            {
                commands.Set(commands.Instantiate(prefabs.Resource), new Position(Field.RandomPointInMiddle(ref random)));
            }
        }
    }

    /// <summary>Keeps a load below its bee.</summary>
    [EcsSystem(Order = Stage.Resources, Parallel = true)]
    public sealed partial class Dangle
    {
        // The lookup reads only bees and the threads write only resources, so they never meet.
        private void Each(ref Position position, in Carried carried, [Disjoint] ReadOnlyLookup<Position> positions) =>
            position.Value = positions[carried.Bee].Value + Motion.LoadOffset;
    }

    /// <summary>
    /// Drops a resource onto its tile's stack, or on a base's floor bursts it into bees.
    /// It is not parallel, because two resources may land on one tile.
    /// </summary>
    [EcsSystem(Order = Stage.Resources)]
    public sealed partial class Fall
    {
        private void Each(
            Entity resource, ref Position position, ref Falling falling, BufferLookup<Layer> stacks, in Census census,
            in Settings settings, in Prefabs prefabs, ref Tally tally, ref RandomStream random, in TickTime time, Commands commands)
        {
            Motion.Drop(ref position.Value, ref falling.Speed, time.Delta);
            int tile = Field.TileUnder(position.Value);
            DynamicBuffer<Layer> stack = stacks[census.Tiles[tile]];
            Vec3 rest = Field.PlaceInStack(tile, stack.Count, settings.Thickness);
            if (position.Value.Y > rest.Y)
            {
                return;
            }

            position.Value = rest;
            if (Field.IsInBase(rest, out Side owner))
            {
                Hatch(position, owner, prefabs, ref random, commands);
                commands.Destroy(resource);
                tally.Deliveries++;
            }
            else
            {
                stack.Add(new Layer { Resource = resource });
                commands.SetEnabled<Falling>(resource, false);
                commands.SetEnabled<Stacked>(resource, true);
            }
        }

        private static void Hatch(Position position, Side side, in Prefabs prefabs, ref RandomStream random, Commands commands)
        {
            for (int born = 0; born < Spawning.BeesPerResource; born++)
            {
                Entity bee = commands.Instantiate(prefabs.Bee(side, isCarrier: born % 2 == 0));
                commands.Set(bee, position);
                commands.Set(bee, new Velocity(Spawning.Burst(ref random)));
                commands.Set(bee, Body.Random(ref random));
            }
        }
    }
}
