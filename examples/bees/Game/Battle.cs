#nullable enable
using System;
using Tickstone;

namespace Bees
{
    /// <summary>Sets up the bee battle. The systems register themselves, and do the rest as the world ticks.</summary>
    /// <example><code>
    /// using var world = new World();
    /// Battle.Start(world, new Settings(bees: 100_000, resources: 10_000));
    /// world.Update(elapsedSeconds);
    /// ReadOnlySpan&lt;Matrix4x4&gt; bees = world.GetSystem&lt;DrawBees&gt;().Instances.Matrices;
    /// </code></example>
    public static class Battle
    {
        public static void Start(World world, Settings settings)
        {
            if (settings.Bees < 0 || settings.Resources < 0)
            {
                throw new ArgumentOutOfRangeException(nameof(settings), $"A battle cannot have {settings.Bees} bees and {settings.Resources} resources.");
            }

            Prefabs prefabs = CreatePrefabs(world);
            world.SetSingleton(prefabs);
            world.SetSingleton(settings);
            world.SetSingleton(new Tally());
            world.Add<Census>(world.Spawn());

            Entity referee = world.Spawn();
            world.Add<Sting>(referee);
            world.SetSingleton(new Referee { Entity = referee });

            for (int index = 0; index < Field.TileCount; index++)
            {
                world.Add<Layer>(world.Spawn(new Tile { Index = index }));
            }

            // The four kinds take turns, so any remainder is shared out.
            SpawnAtBase(world, prefabs.YellowCarrier, (settings.Bees + 3) / 4);
            SpawnAtBase(world, prefabs.BlueCarrier, (settings.Bees + 2) / 4);
            SpawnAtBase(world, prefabs.YellowFighter, (settings.Bees + 1) / 4);
            SpawnAtBase(world, prefabs.BlueFighter, settings.Bees / 4);
        }

        private static Prefabs CreatePrefabs(World world)
        {
            Entity resource = world.Spawn(new Prefab(), new Resource(), new Position(), new Falling());
            AddDisabled<Stacked>(world, resource);
            AddDisabled<Carried>(world, resource);
            return new Prefabs
            {
                YellowCarrier = CreateBeePrefab(world, Side.Yellow, Role.Carrier),
                YellowFighter = CreateBeePrefab(world, Side.Yellow, Role.Fighter),
                BlueCarrier = CreateBeePrefab(world, Side.Blue, Role.Carrier),
                BlueFighter = CreateBeePrefab(world, Side.Blue, Role.Fighter),
                Resource = resource,
                Blood = world.Spawn(new Prefab(), new Blood(), new Position(), new Velocity(), new Airborne()),
                Debris = world.Spawn(new Prefab(), new Debris(), new Position(), new Velocity()),
            };
        }

        private static Entity CreateBeePrefab(World world, Side side, Role role)
        {
            Entity bee = world.Spawn(new Prefab(), new Team(side), role, new Body(), new Allies(), new Position(), new Velocity());
            AddDisabled<Hunting>(world, bee);
            if (role.Diligence > 0)
            {
                AddDisabled<Fetching>(world, bee);
                AddDisabled<Carrying>(world, bee);
            }

            return bee;
        }

        /// <summary>Gives a prefab room for a state, so that its instances never move to take it up.</summary>
        private static void AddDisabled<T>(World world, Entity prefab)
            where T : IEcsComponent
        {
            world.Add<T>(prefab);
            world.SetEnabled<T>(prefab, false);
        }

        private static void SpawnAtBase(World world, Entity prefab, int count)
        {
            Side side = world.Read<Team>(prefab).Side;
            var bees = new Entity[count];
            world.Instantiate(prefab, bees);
            foreach (Entity bee in bees)
            {
                RandomStream random = world.Random(bee);
                world.Set(bee, new Position(Field.RandomPointInBase(side, ref random)));
                world.Set(bee, Body.Random(ref random));
            }
        }
    }
}
