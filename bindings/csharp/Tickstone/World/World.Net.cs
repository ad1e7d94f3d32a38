#nullable enable
using System;
using Tickstone.Interop;

// Starting a networked game, and what gameplay code calls wherever it runs.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private Replication? replication;
        private byte[] callBytes = Array.Empty<byte>();

        /// <summary>The server, client or replay that this world is, or null.</summary>
        public NetPeer? Net { get; internal set; }

        /// <summary>Whether this world decides what happens: it is no client and no replay.</summary>
        public bool IsAuthority => Net is not Follower;

        /// <summary>The id of the player at this world: a client's own, or a host's local player. Otherwise zero.</summary>
        public ulong LocalPlayer => Net?.LocalPlayer ?? 0;

        /// <summary>Counts the calls that replace the list of datagrams.</summary>
        internal uint DatagramTakes { get; set; }

        internal Replication Replication => replication ??= new Replication(this);

        /// <summary>Makes the world a dedicated server or, with <see cref="ServerOptions.LocalPlayer"/>, a host.</summary>
        public Server StartServer(ServerOptions options)
        {
            using var arena = new NativeArena();
            TksServerDesc desc = (options ?? throw new ArgumentNullException(nameof(options))).Describe(arena);
            Errors.Check(Native.tks_server_start(PrepareNet(), &desc));
            return new Server(this);
        }

        /// <summary>Makes the world a host that nobody can join, whose player has the id 1.</summary>
        public Server StartOffline()
        {
            Errors.Check(Native.tks_offline_start(PrepareNet()));
            return new Server(this);
        }

        /// <summary>Makes the world a client, which connects over its next frames. Its tick and seed then follow the server's.</summary>
        public Client StartClient(ClientOptions options)
        {
            using var arena = new NativeArena();
            TksClientDesc desc = (options ?? throw new ArgumentNullException(nameof(options))).Describe(arena);
            Errors.Check(Native.tks_client_start(PrepareNet(), &desc));
            return new Client(this);
        }

        /// <summary>Makes the world play the bytes of a replay file. It needs the server's networked types and tick rate.</summary>
        public Replay StartReplay(ReadOnlySpan<byte> file)
        {
            var info = ReplayInfo.Read(file);
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_replay_start(PrepareNet(), first, (nuint)file.Length));
            }

            return new Replay(this, info);
        }

        /// <summary>Sets the local player's input for the ticks from now on.</summary>
        public void SetInput<T>(in T input)
            where T : unmanaged, INetInput
        {
            T copy = input;
            Errors.Check(Native.tks_set_input(Handle, StoreOf<T>().Id, &copy, (nuint)sizeof(T)));
        }

        /// <summary>Sends an RPC or raises a cue, tied to an entity unless that is null.</summary>
        public void Send<T>(in T call, Entity entity = default)
            where T : IRpc => SendTo(0, in call, entity);

        /// <summary>Sends an RPC whose target is <see cref="RpcTarget.Client"/>.</summary>
        public void SendTo<T>(ulong client, in T call, Entity entity = default)
            where T : IRpc
        {
            EnsureExclusive();
            Store store = StoreOf<T>();
            if (callBytes.Length < store.Type.Size)
            {
                callBytes = new byte[store.Type.Size];
            }

            ((RpcType<T>)store.Type).Write(in call, callBytes.AsSpan(0, store.Type.Size));
            fixed (byte* first = callBytes)
            {
                Errors.Check(Native.tks_send(handle, client, entity.Bits, store.Id, first, (nuint)store.Type.Size));
            }
        }

        /// <summary>Calls a handler for each RPC or cue of a type that arrives, until the result is disposed of.</summary>
        public IDisposable OnReceived<T>(Action<T, RpcInfo> handler)
            where T : IRpc => Subscribe(0, handler);

        /// <summary>Calls a handler for each cue of a type that was played here and that the server did not raise, until the result is disposed of.</summary>
        public IDisposable OnCancelled<T>(Action<T, RpcInfo> handler)
            where T : IRpc => Subscribe(Native.TKS_CALL_CANCELLED, handler);

        /// <summary>Whether the local player owns an entity.</summary>
        public bool IsMine(Entity entity) => LocalPlayer != 0 && TryGet(entity, out Owner owner) && owner.Client == LocalPlayer;

        /// <summary>Puts an entity somewhere else, so that no player is shown it on its way.</summary>
        public void Teleport(Entity entity, Vec3 position)
        {
            Set(entity, new Position(position));
            Add(entity, new Teleport { Count = TryGet(entity, out Teleport earlier) ? earlier.Count + 1 : 1 });
        }

        /// <summary>The name of a component, even of one that C# has not used.</summary>
        internal string NameOf(uint component)
        {
            TksText name;
            Errors.Check(Native.tks_component_name(Handle, component, &name));
            return NativeArena.Read(name);
        }

        /// <summary>Returns the handle, once the networked types are registered.</summary>
        internal ulong PrepareNet()
        {
            if (Net == null)
            {
                Replication.Register();
            }

            return Handle;
        }

        private Subscription Subscribe<T>(uint table, Action<T, RpcInfo> handler)
            where T : IRpc
        {
            _ = handler ?? throw new ArgumentNullException(nameof(handler));
            var handlers = Replication.Handlers[table];
            uint id = StoreOf<T>().Id;
            handlers[id] = Delegate.Combine(handlers.TryGetValue(id, out Delegate? others) ? others : null, handler);
            return new Subscription(() => handlers[id] = Delegate.Remove(handlers[id], handler));
        }

        private sealed class Subscription : IDisposable
        {
            private Action? end;

            public Subscription(Action end) => this.end = end;

            public void Dispose()
            {
                end?.Invoke();
                end = null;
            }
        }
    }
}
