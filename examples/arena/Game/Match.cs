#nullable enable
using System;
using System.Collections.Generic;
using Tickstone;

namespace Arena
{
    /// <summary>The server's side of a match: it starts the waves, and gives each player a hero.</summary>
    public sealed class Match
    {
        public const int TickRate = 30;
        public const float ViewDistance = 30;

        /// <summary>The bytes of state that one client may be sent in a second.</summary>
        public const int Budget = 24_000;

        private readonly Dictionary<ulong, Entity> heroes = new Dictionary<ulong, Entity>();
        private readonly World world;

        /// <summary>The server's world must have the assets and the level.</summary>
        public Match(Server server)
        {
            world = server.World;
            Level.Bake(world);
            world.Abilities.StartTriggers(world.Assets.Get<TriggerMap>("arena"));
            server.Connected += player => heroes.Add(player, Kit.Of(world).Spawn(world, player));
            server.Disconnected += (player, _) => Retire(player);
        }

        /// <summary>A player has left with so much gold.</summary>
        public event Action<ulong, int>? Retired;

        public IReadOnlyDictionary<ulong, Entity> Heroes => heroes;

        /// <summary>Retires those who are still playing.</summary>
        public void End() => new List<ulong>(heroes.Keys).ForEach(Retire);

        private void Retire(ulong player)
        {
            if (heroes.Remove(player, out Entity hero))
            {
                int gold = world.Read<Loot>(hero).Gold;
                world.Destroy(hero);
                Retired?.Invoke(player, gold);
            }
        }
    }
}
