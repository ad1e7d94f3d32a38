using System;
using System.Collections.Generic;
using Tickstone;

namespace Tracks
{
    /// <summary>A tracked thing. Positions are sent to the centimetre unless a replicator says otherwise.</summary>
    [Replicator(typeof(Position), Capacity = 1024)]
    internal sealed partial class Tracked { }

    /// <summary>The server's world, which acts the motion out: an entity exists while its id appears.</summary>
    internal sealed class Stage : IDisposable
    {
        private readonly Dictionary<long, Entity> entities = new Dictionary<long, Entity>();
        private readonly HashSet<long> absent = new HashSet<long>();

        public Stage(int tickRate, int clients)
        {
            World = new World(new WorldOptions { TickRate = tickRate, Threads = 1 });

            // The run outpaces real time, and at high loss a long silence is no reason to give up.
            Server = World.StartServer(new ServerOptions { Address = "127.0.0.1:0", OpenForDevelopment = true, MaxClients = clients, Timeout = TimeSpan.FromHours(1) });
        }

        public World World { get; }

        public Server Server { get; }

        /// <summary>Runs one tick in which these things exist, and returns their positions by network id.</summary>
        public Dictionary<uint, Vec3> Play(Sample[] samples)
        {
            absent.UnionWith(entities.Keys);
            foreach (Sample sample in samples)
            {
                if (absent.Remove(sample.Id))
                {
                    World.Set(entities[sample.Id], new Position(sample.Position));
                }
                else
                {
                    entities.Add(sample.Id, World.Spawn(new Tracked(), new Position(sample.Position)));
                }
            }

            foreach (long id in absent)
            {
                entities.Remove(id, out Entity gone);
                World.Destroy(gone);
            }

            absent.Clear();
            World.Tick();

            var positions = new Dictionary<uint, Vec3>(samples.Length);
            foreach (Sample sample in samples)
            {
                positions.Add(Server.NetworkId(entities[sample.Id]), sample.Position);
            }

            return positions;
        }

        public void Dispose() => World.Dispose();
    }
}
