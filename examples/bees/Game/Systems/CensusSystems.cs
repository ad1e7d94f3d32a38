#nullable enable
using System;
using Tickstone;

// Filling the census, before anything moves.
namespace Bees
{
    /// <summary>Lists the tiles, and those that hold resources.</summary>
    [EcsSystem(Order = Stage.Survey)]
    public sealed partial class SurveyTiles
    {
        private void Run(Census census)
        {
            census.Stacks.Clear();
            census.Stock = 0;
        }

        private void Each(Entity entity, in Tile tile, ReadOnlySpan<Layer> stack, Census census)
        {
            census.Tiles[tile.Index] = entity;
            if (!stack.IsEmpty)
            {
                census.Stacks.Add(tile.Index);
                census.Stock += stack.Length;
            }
        }
    }

    /// <summary>Lists each team's bees, and works out what its idle ones should do.</summary>
    [EcsSystem(Order = Stage.Count)]
    public sealed partial class CountSwarms
    {
        private void Run(World world, Census census, in Settings settings, in TickTime time)
        {
            for (var team = new Team(Side.Yellow); team.Side <= Side.Blue; team.Side++)
            {
                Swarm swarm = census.Of(team.Side);
                swarm.CopyFrom(world.Query().Where(team));
                swarm.Urges = new Urges(
                    settings,
                    allies: swarm.Count,
                    enemies: world.Query().Where(new Team(team.Enemy)).Count,
                    hunters: world.Query().With<Hunting>().Where(team).Count,
                    fetchers: world.Query().With<Fetching>().Where(team).Count,
                    census.Stock,
                    time.Delta);
            }
        }
    }
}
