#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Where a client stands.</summary>
    public enum ClientState
    {
        /// <summary>It has not been accepted yet.</summary>
        Connecting = (int)Native.TKS_CLIENT_CONNECTING,

        /// <summary>It can play.</summary>
        Connected = (int)Native.TKS_CLIENT_CONNECTED,

        /// <summary>The server has been silent for the time-out. The client keeps trying for the grace period.</summary>
        Interrupted = (int)Native.TKS_CLIENT_INTERRUPTED,

        /// <summary>It is over. To connect again, dispose of the client and start another.</summary>
        Disconnected = (int)Native.TKS_CLIENT_DISCONNECTED,
    }

    /// <summary>A world whose entities follow a server's: a <see cref="Client"/> or a <see cref="Replay"/>.</summary>
    public abstract unsafe class Follower : NetPeer
    {
        private protected Follower(World world)
            : base(world)
        {
        }

        /// <summary>An entity of this replicator has appeared, with its components. It is raised before <see cref="Phase.Update"/>, as OnRep hooks are.</summary>
        public event Action<Entity, ComponentType>? Spawned;

        /// <summary>An entity of this replicator was destroyed or went out of view. It is gone already.</summary>
        public event Action<Entity, ComponentType>? Despawned;

        /// <summary>The server's tick that an entity's last state was sent for, or zero. It may have rested since.</summary>
        public ulong StateTick(Entity entity)
        {
            ulong tick;
            Errors.Check(Native.tks_state_tick(Handle, entity.Bits, &tick));
            return tick;
        }

        internal void Announce(Entity entity, ComponentType replicator, bool isSpawn) => (isSpawn ? Spawned : Despawned)?.Invoke(entity, replicator);
    }

    /// <summary>A client of a server.</summary>
    public sealed class Client : Follower
    {
        internal Client(World world)
            : base(world)
        {
        }

        /// <summary>The server has accepted the client.</summary>
        public event Action? Connected;

        /// <summary>The server has been silent for the time-out.</summary>
        public event Action? Interrupted;

        /// <summary>The server is back, and no reliable RPC was missed.</summary>
        public event Action? Resumed;

        /// <summary>The connection has ended, or could not be made.</summary>
        public event Action<Disconnect>? Disconnected;

        /// <summary>Where the client stands. It changes together with the events.</summary>
        public ClientState State { get; private set; } = ClientState.Connecting;

        /// <summary>What <see cref="Disconnected"/> was given, or null before that.</summary>
        public Disconnect? Ending { get; private set; }

        private protected override void Raise(in TksNetEvent happened)
        {
            switch (happened.kind)
            {
                case Native.TKS_NET_EVENT_CONNECTED or Native.TKS_NET_EVENT_REJOINED:
                    State = ClientState.Connected;
                    Connected?.Invoke();
                    break;
                case Native.TKS_NET_EVENT_INTERRUPTED:
                    State = ClientState.Interrupted;
                    Interrupted?.Invoke();
                    break;
                case Native.TKS_NET_EVENT_RESUMED:
                    State = ClientState.Connected;
                    Resumed?.Invoke();
                    break;
                case Native.TKS_NET_EVENT_DISCONNECTED:
                    (State, Ending) = (ClientState.Disconnected, new Disconnect(happened));
                    Disconnected?.Invoke(Ending);
                    break;
                default:
                    base.Raise(happened);
                    break;
            }
        }
    }
}
