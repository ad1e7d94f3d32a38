using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using Tickstone;

namespace Bees.Tests
{
    /// <summary>Stages scenes on a field, and disposes of it after each test.</summary>
    public abstract class BattleFixture
    {
        protected World World { get; private set; } = null!;

        protected Prefabs Prefabs => World.ReadSingleton<Prefabs>();

        protected Tally Tally => World.ReadSingleton<Tally>();

        [TearDown]
        public void DisposeWorld() => World?.Dispose();

        protected static bool IsInField(Vec3 point) => Vec3.Clamp(point, Field.Min, Field.Max) == point;

        protected void Start(int bees = 0, int resources = 0, ulong seed = 0)
        {
            DisposeWorld();
            World = new World(new WorldOptions { Threads = 1, Seed = seed });
            Battle.Start(World, new Settings(bees, resources));
        }

        /// <summary>An empty field on which bees take up no task unless they are given one.</summary>
        protected void StartQuiet(ulong seed = 0)
        {
            Start(seed: seed);
            World.SetSystemEnabled<Decide>(false);
        }

        protected Entity Place(Entity prefab, float x, float y, float z)
        {
            Entity entity = World.Instantiate(prefab);
            World.Set(entity, new Position(x, y, z));
            return entity;
        }

        /// <summary>Drops resources on one tile, and returns them from the floor up once they have landed.</summary>
        protected Entity[] Pile(int count, float x = 0.5f)
        {
            Entity[] pile = Enumerable.Range(0, count).Select(level => Place(Prefabs.Resource, x, 1 + level, 0.5f)).ToArray();
            TickUntil(() => pile.All(World.Has<Stacked>));
            return pile;
        }

        protected Vec3 Where(Entity entity) => World.Read<Position>(entity).Value;

        protected Entity[] All<T>()
            where T : IEcsComponent => World.Query().With<T>().ToArray();

        protected Entity[] BeesOf(Side side) => All<Team>().Where(bee => World.Read<Team>(bee).Side == side).ToArray();

        protected IEnumerable<Entity> StackUnder(Vec3 point) =>
            World.Buffer<Layer>(All<Tile>().Single(tile => World.Read<Tile>(tile).Index == Field.TileUnder(point))).Select(layer => layer.Resource);

        protected void TickUntil(Func<bool> isDone)
        {
            for (int tick = 0; !isDone(); tick++)
            {
                Assert.Less(tick, 1800, "It did not happen within half a minute.");
                World.Tick();
            }
        }
    }
}
