#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.Hosting
{
    /// <summary>The worlds of one running game: a client, an offline game, or a server with any clients that run beside it.</summary>
    public sealed class Session : IDisposable
    {
        private readonly List<NetPeer> peers = new List<NetPeer>();
        private readonly Faults faults = new Faults();
        private NetPeer focus;

        /// <summary>Starts everything or, if something fails, nothing. Events are first raised in <see cref="Update"/>.</summary>
        public Session(SessionOptions options)
        {
            int localClients = (options ?? throw new ArgumentNullException(nameof(options))).CountLocalClients();
            try
            {
                Start(options, world => options.Mode switch
                {
                    SessionMode.Offline => world.StartOffline(),
                    SessionMode.Client => world.StartClient(options.Client),
                    _ => world.StartServer(options.ServerOptions()),
                });
                while (peers.Count <= localClients)
                {
                    Start(options, world => world.StartClient(options.LocalClientOptions(peers[0].Port, peers[0].LocalPlayer + (ulong)peers.Count)));
                }
            }
            catch
            {
                Dispose();
                throw;
            }

            focus = peers[options.Mode == SessionMode.Server && localClients > 0 ? 1 : 0];
        }

        /// <summary>The server, if there is one, and then the clients.</summary>
        public IReadOnlyList<NetPeer> Peers => peers;

        /// <summary>Null in a session that is only a client.</summary>
        public Server? Server => peers[0] as Server;

        /// <summary>The peer to show and to give input to. At first it is the first with a player, or else the server.</summary>
        public NetPeer Focus
        {
            get => focus;
            set => focus = peers.Contains(value) ? value : throw new TickstoneException(ErrorKind.InvalidArgument, "The focus must be one of the session's peers.");
        }

        /// <summary>Runs a frame of every world that has not been disposed of, and only then throws what they threw.</summary>
        public void Update(double elapsed)
        {
            foreach (NetPeer peer in peers)
            {
                try
                {
                    if (!peer.World.IsDisposed)
                    {
                        peer.World.Update(elapsed);
                    }
                }
                catch (Exception fault)
                {
                    faults.Add(peer, fault);
                }
            }

            faults.ThrowIfAny();
        }

        /// <summary>Gives each of its worlds a new set of assets, between frames.</summary>
        public void SetAssets(AssetSet assets)
        {
            foreach (NetPeer peer in peers)
            {
                if (!peer.World.IsDisposed)
                {
                    peer.World.Assets = assets;
                }
            }
        }

        /// <summary>Puts each of its clients behind a simulated link, which loses this share of the packets each way.</summary>
        public void SimulateLinks(TimeSpan roundTrip, TimeSpan jitter, float loss)
        {
            for (int index = 0; index < peers.Count; index++)
            {
                if (peers[index] is Client client && client.World.Net == client && !client.World.IsDisposed)
                {
                    client.SimulateLink(new LinkConditions { Latency = roundTrip / 2, Jitter = jitter, Loss = loss, Seed = (ulong)index });
                }
            }
        }

        /// <summary>Disconnects, and disposes of the worlds.</summary>
        public void Dispose()
        {
            for (int index = peers.Count - 1; index >= 0; index--)
            {
                faults.Guard(peers[index], peers[index].World.Dispose);
            }

            faults.ThrowIfAny();
        }

        private void Start(SessionOptions options, Func<World, NetPeer> join)
        {
            var world = new World(options.World);
            try
            {
                options.Prepare?.Invoke(world);
                peers.Add(join(world));
            }
            catch
            {
                world.Dispose();
                throw;
            }
        }
    }
}
