#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A rule about who is sent an entity.</summary>
    public enum Visibility
    {
        /// <summary>No rule: distance decides, if the server has a view distance.</summary>
        Default = (int)Native.TKS_VISIBILITY_DEFAULT,

        /// <summary>It is sent at any distance.</summary>
        Shown = (int)Native.TKS_VISIBILITY_SHOWN,

        /// <summary>It is not sent.</summary>
        Hidden = (int)Native.TKS_VISIBILITY_HIDDEN,
    }

    /// <summary>A dedicated server, a host or an offline game. Clients are named by their ids.</summary>
    public sealed unsafe class Server : NetPeer
    {
        private readonly List<ulong> clients = new List<ulong>();

        internal Server(World world)
            : base(world)
        {
        }

        /// <summary>With <see cref="ServerOptions.ApproveJoins"/>, a client waits. Answer it within a minute, now or later.</summary>
        public event Action<JoinRequest>? JoinRequested;

        /// <summary>A player is in. A host gets this for its local player too. One that was here before finds the entities that it still owns.</summary>
        public event Action<ulong>? Connected;

        /// <summary>A client has connected anew while its old connection was held. It is neither disconnected nor connected for that.</summary>
        public event Action<ulong>? Rejoined;

        /// <summary>A client has been silent for the time-out. Its place is kept for the grace period.</summary>
        public event Action<ulong>? Interrupted;

        /// <summary>An interrupted client is back, and has missed no reliable RPC.</summary>
        public event Action<ulong>? Resumed;

        /// <summary>A client has gone. The entities that it owns stay.</summary>
        public event Action<ulong, Disconnect>? Disconnected;

        /// <summary>A player has loaded a level, and is sent its entities from now on.</summary>
        public event Action<ulong, string>? LevelLoaded;

        /// <summary>The recording has stopped, because its file could not be written.</summary>
        public event Action<string>? RecordingFailed;

        /// <summary>The players that <see cref="Connected"/> has told of and <see cref="Disconnected"/> has not, in that order.</summary>
        public IReadOnlyList<ulong> Clients => clients;

        /// <summary>The measurements of one client.</summary>
        public NetStats StatsOf(ulong client) => ReadStats(Named(client));

        /// <summary>What each replicated type and member has cost one client, in a new list.</summary>
        public List<FieldTraffic> TrafficOf(ulong client) => ReadTraffic(Named(client));

        /// <summary>Removes a client, and tells it why.</summary>
        public void Kick(ulong client, string message = "") => WithText(message, (world, text) => Native.tks_server_kick(world, client, text.data, text.length));

        /// <summary>Sets whether one client is sent an entity. The rule lasts as long as the client's place.</summary>
        public void SetVisibility(Entity entity, ulong client, Visibility rule) => Errors.Check(Native.tks_server_set_visibility(Handle, entity.Bits, Named(client), (uint)rule));

        /// <summary>Sets whether an entity is sent to the clients that have no rule of their own for it.</summary>
        public void SetVisibility(Entity entity, Visibility rule) => Errors.Check(Native.tks_server_set_visibility(Handle, entity.Bits, 0, (uint)rule));

        /// <summary>Whether a client was meant to have an entity as of the last snapshot. A host's own player sees everything.</summary>
        public bool IsVisible(Entity entity, ulong client)
        {
            byte isVisible;
            Errors.Check(Native.tks_server_is_visible(Handle, entity.Bits, client, &isVisible));
            return isVisible != 0;
        }

        /// <summary>Sets the most bytes of state that one client is sent in a second. Zero leaves it to the link.</summary>
        public void SetBudget(ulong client, int bytesPerSecond) =>
            Errors.Check(Native.tks_server_set_budget(Handle, client, NetOptions.AtLeast(0, "The budget", bytesPerSecond)));

        /// <summary>Unloads every level and loads this one, on every peer.</summary>
        public void ChangeLevel(string name) => WithText(name, (world, text) => Native.tks_server_change_level(world, text.data, text.length));

        /// <summary>Loads a level beside the others, on every peer.</summary>
        public void AddLevel(string name) => WithText(name, (world, text) => Native.tks_server_add_level(world, text.data, text.length));

        /// <summary>Unloads a level on every peer, and destroys its entities.</summary>
        public void RemoveLevel(string name) => WithText(name, (world, text) => Native.tks_server_remove_level(world, text.data, text.length));

        /// <summary>Records into a new file, from the next snapshot on. A replay holds what is hidden from clients too.</summary>
        public void StartRecording(string path) => WithText(path, (world, text) => Native.tks_recording_start(world, text.data, text.length));

        /// <summary>Finishes the recording, if there is one. Stopping the server does so too.</summary>
        public void StopRecording() => Errors.Check(Native.tks_recording_stop(Handle));

        internal void Accept(ulong request) => Errors.Check(Native.tks_server_accept(Handle, request));

        internal void Refuse(ulong request, string message) => WithText(message, (world, text) => Native.tks_server_refuse(world, request, text.data, text.length));

        private protected override void Raise(in TksNetEvent happened)
        {
            switch (happened.kind)
            {
                case Native.TKS_NET_EVENT_JOIN_REQUESTED:
                    JoinRequested?.Invoke(new JoinRequest(this, happened));
                    break;
                case Native.TKS_NET_EVENT_CONNECTED:
                    clients.Add(happened.client);
                    Connected?.Invoke(happened.client);
                    break;
                case Native.TKS_NET_EVENT_REJOINED:
                    Rejoined?.Invoke(happened.client);
                    break;
                case Native.TKS_NET_EVENT_INTERRUPTED:
                    Interrupted?.Invoke(happened.client);
                    break;
                case Native.TKS_NET_EVENT_RESUMED:
                    Resumed?.Invoke(happened.client);
                    break;
                case Native.TKS_NET_EVENT_DISCONNECTED:
                    clients.Remove(happened.client);
                    Disconnected?.Invoke(happened.client, new Disconnect(happened));
                    break;
                case Native.TKS_NET_EVENT_LEVEL_LOADED:
                    LevelLoaded?.Invoke(happened.client, NativeArena.Read(happened.text));
                    break;
                case Native.TKS_NET_EVENT_RECORDING_FAILED:
                    RecordingFailed?.Invoke(NativeArena.Read(happened.text));
                    break;
                default:
                    base.Raise(happened);
                    break;
            }
        }

        /// <summary>To the native library, zero would mean every client.</summary>
        private static ulong Named(ulong client) => client != 0 ? client : throw new TickstoneException(ErrorKind.InvalidArgument, "No client has the id 0.");
    }

    /// <summary>A client that has proven its token and its schema, and waits to be accepted or refused.</summary>
    public sealed unsafe class JoinRequest
    {
        private readonly Server server;
        private readonly ulong request;

        internal JoinRequest(Server server, in TksNetEvent happened)
        {
            (this.server, request, Client, Address) = (server, happened.request, happened.client, NativeArena.Read(happened.text));
            Approval = new ReadOnlySpan<byte>(happened.approval, (int)happened.approval_size).ToArray();
            TokenData = new ReadOnlySpan<byte>(happened.token_data, (int)happened.token_data_size).ToArray();
        }

        /// <summary>Who asks.</summary>
        public ulong Client { get; }

        /// <summary>From where.</summary>
        public string Address { get; }

        /// <summary>What the client offers for approval. It could be anything.</summary>
        public ReadOnlyMemory<byte> Approval { get; }

        /// <summary>What the issuer of its token wrote into that, which can be trusted.</summary>
        public ReadOnlyMemory<byte> TokenData { get; }

        /// <summary>Lets the client in. Throws if it has gone meanwhile, or the server has filled up.</summary>
        public void Accept() => server.Accept(request);

        /// <summary>Turns the client away, and tells it why. Throws if it has gone meanwhile.</summary>
        public void Refuse(string message = "") => server.Refuse(request, message);
    }
}
