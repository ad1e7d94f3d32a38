using System;
using System.Collections.Generic;
using Tickstone;

namespace Tracks
{
    /// <summary>A client that checks every state that it applies against what the server had on that tick.</summary>
    internal sealed class Spectator : IDisposable
    {
        private readonly World world;
        private readonly Query tracked;
        private readonly Action<string> complain;
        private readonly Dictionary<Entity, ulong> checkedTicks = new Dictionary<Entity, ulong>();

        public Spectator(int tickRate, int port, ulong id, Action<string> complain)
        {
            this.complain = complain;
            world = new World(new WorldOptions { TickRate = tickRate, Threads = 1 });
            tracked = world.Query().With<Tracked>().Read<Position>();
            Client = world.StartClient(new ClientOptions { Address = $"127.0.0.1:{port}", OpenForDevelopment = true, ClientId = id });
            Client.Despawned += (entity, _) => checkedTicks.Remove(entity);
        }

        public Client Client { get; }

        public long CheckedStates { get; private set; }

        /// <summary>The newest tick on which it was seen to have exactly the server's entities.</summary>
        public ulong CompleteTick { get; private set; }

        /// <summary>Runs a frame, and checks what that applied.</summary>
        /// <param name="seconds">The frame's length.</param>
        /// <param name="history">The server's positions on its recent ticks, by network id.</param>
        public void Watch(double seconds, IReadOnlyDictionary<ulong, Dictionary<uint, Vec3>> history)
        {
            world.Update(seconds);
            NetStats stats = Client.Stats;

            // Once all of the newest tick has arrived, even the entities that it did not mention must be as they were then.
            bool isComplete = stats.CompleteTick == stats.NewestTick && stats.CompleteTick > CompleteTick;
            foreach (Batch batch in tracked)
            {
                ReadOnlySpan<Position> positions = batch.Read<Position>();
                for (int row = 0; row < batch.Count; row++)
                {
                    Entity entity = batch.Entities[row];
                    ulong tick = isComplete ? stats.CompleteTick : Client.StateTick(entity);
                    if (checkedTicks.GetValueOrDefault(entity) < tick)
                    {
                        checkedTicks[entity] = tick;
                        Check(history[tick], tick, Client.NetworkId(entity), positions[row].Value);
                    }
                }
            }

            if (isComplete)
            {
                CompleteTick = stats.CompleteTick;
                if (tracked.Count != history[CompleteTick].Count)
                {
                    complain($"on tick {CompleteTick} client {Client.LocalPlayer} has {tracked.Count} entities, and the server {history[CompleteTick].Count}");
                }
            }
        }

        public void Dispose() => world.Dispose();

        private void Check(Dictionary<uint, Vec3> truth, ulong tick, uint id, Vec3 seen)
        {
            CheckedStates++;
            if (!truth.TryGetValue(id, out Vec3 exact) || seen != Centimetres.Round(exact))
            {
                complain($"on tick {tick} client {Client.LocalPlayer} has entity {id} at {seen}, and the server {(truth.ContainsKey(id) ? $"at {exact}" : "has none")}");
            }
        }
    }
}
