using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests.Net
{
    /// <summary>What the hooks of each world have said.</summary>
    public static class Logs
    {
        private static readonly ConditionalWeakTable<World, List<string>> Lines = new ConditionalWeakTable<World, List<string>>();

        public static void Log(this World world, string line) => Lines.GetOrCreateValue(world).Add(line);

        public static string[] TakeLog(this World world)
        {
            string[] lines = Lines.GetOrCreateValue(world).ToArray();
            Lines.Remove(world);
            return lines;
        }
    }

    /// <summary>A server and its clients, whose datagrams the fixture carries.</summary>
    public abstract class MatchFixture : WorldFixture
    {
        private readonly List<(Client Client, DatagramSender Send)> clients = new List<(Client, DatagramSender)>();
        private DatagramSender toClients = null!;

        protected Server Server { get; private set; } = null!;

        protected Client Client => clients[0].Client;

        protected World NewGame(Action<WorldOptions>? configure = null)
        {
            World world = NewWorld(configure: configure);
            world.AddSystem(new Walk());
            return world;
        }

        protected void Serve(Action<ServerOptions>? configure = null)
        {
            var options = new ServerOptions { Carried = true, OpenForDevelopment = true };
            configure?.Invoke(options);
            World.AddSystem(new Walk());
            Server = World.StartServer(options);
            toClients = (peer, datagram) => clients[(int)peer].Client.ReceiveDatagram(0, datagram);
        }

        /// <summary>Adds a client, whose id is its number from 1, and waits until it is in or refused.</summary>
        protected Client Join(int roundTripMs = 0, Action<ClientOptions>? configure = null, World? world = null)
        {
            ulong peer = (ulong)clients.Count;
            var options = new ClientOptions { Carried = true, OpenForDevelopment = true, ClientId = peer + 1 };
            configure?.Invoke(options);
            Client client = (world ?? NewGame()).StartClient(options);
            client.SimulateLink(new LinkConditions { Latency = TimeSpan.FromMilliseconds(roundTripMs / 2) });
            clients.Add((client, (_, datagram) => Server.ReceiveDatagram(peer, datagram)));
            RunUntil(() => client.Stats.Snapshots > 0 || client.Ending != null);
            return client;
        }

        protected void ServeOne(int roundTripMs = 0)
        {
            Serve();
            Join(roundTripMs);
        }

        protected void Run(int frames = 1)
        {
            for (int frame = 0; frame < frames; frame++)
            {
                World.Tick();
                Server.TakeDatagrams(toClients);
                foreach ((Client client, DatagramSender send) in clients)
                {
                    client.World.Tick();
                    client.TakeDatagrams(send);
                }
            }
        }

        protected void RunUntil(Func<bool> isDone)
        {
            for (int frame = 0; !isDone(); frame++)
            {
                Assert.Less(frame, 2000, "It did not happen.");
                Run();
            }
        }

        /// <summary>A client's copy of one of the server's entities.</summary>
        protected Entity Copy(Entity entity, Client? client = null) => (client ?? Client).FindByNetworkId(Server.NetworkId(entity));

        protected T Seen<T>(Entity entity)
            where T : unmanaged, IValueComponent => Client.World.Read<T>(Copy(entity));

        protected Entity SpawnPlayer(ulong client) => World.Spawn(new Thing(), new Owner(client), new Position(0, 0, 0), default(Move), new Health { Value = 100 });
    }
}
