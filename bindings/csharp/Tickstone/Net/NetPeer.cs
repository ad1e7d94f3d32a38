#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Carries one datagram to the other side. The bytes last until it returns.</summary>
    /// <param name="peer">The game's own number for the other side.</param>
    /// <param name="datagram">At most 1,200 bytes.</param>
    public delegate void DatagramSender(ulong peer, ReadOnlySpan<byte> datagram);

    /// <summary>
    /// A world's part in a networked game: a <see cref="Server"/>, a <see cref="Client"/> or a <see cref="Replay"/>. It works inside
    /// the world's frames, and raises its events there, before the frame's ticks.
    /// </summary>
    public abstract unsafe class NetPeer : IDisposable
    {
        private bool isStopping;

        private protected NetPeer(World world)
        {
            World = world;
            world.Net = this;
            world.HandleSteps(Native.TKS_STEP_NET_EVENTS, _ => RaiseEvents());
            (LocalPlayer, Port) = (Status.local_player, (int)Status.port);
        }

        /// <summary>Load this level and spawn its placed objects, then call <see cref="FinishLoading"/>, in this frame or a later one.</summary>
        public event Action<string>? LoadLevel;

        /// <summary>Unload this level. Its entities are destroyed.</summary>
        public event Action<string>? UnloadLevel;

        /// <summary>A datagram was damaged, forged or meant for no connection, and changed nothing. Only a frame's first is told.</summary>
        public event Action<string>? DatagramRejected;

        /// <summary>The world.</summary>
        public World World { get; }

        /// <summary>The id of the player at this world, or zero.</summary>
        public ulong LocalPlayer { get; }

        /// <summary>The port of its UDP socket, or zero.</summary>
        public int Port { get; }

        /// <summary>The measurements so far. For a server, those of all its clients together.</summary>
        public NetStats Stats => ReadStats(0);

        private protected ulong Handle => World.Net == this ? World.Handle : throw new ObjectDisposedException(GetType().Name, "It has been stopped.");

        private protected TksNetStatus Status
        {
            get
            {
                var status = new TksNetStatus { size = (uint)sizeof(TksNetStatus) };
                Errors.Check(Native.tks_net_status(Handle, &status));
                return status;
            }
        }

        /// <summary>What each replicated type and member has cost, in a new list. For a server, all its clients together.</summary>
        public List<FieldTraffic> Traffic() => ReadTraffic(0);

        /// <summary>The number that every peer knows an entity by, or zero. A server gives it with the entity's first snapshot.</summary>
        public uint NetworkId(Entity entity)
        {
            uint id;
            Errors.Check(Native.tks_network_id(Handle, entity.Bits, &id));
            return id;
        }

        /// <summary>The living entity with a network id, or <see cref="Entity.Null"/>.</summary>
        public Entity FindByNetworkId(uint id)
        {
            ulong entity;
            Errors.Check(Native.tks_find_by_network_id(Handle, id, &entity));
            return Entity.FromBits(entity);
        }

        /// <summary>How a player's input stands in the tick that is running. A server knows every player's, and a client its own.</summary>
        public InputStatus InputStatus(ulong client)
        {
            var status = new TksInputStatus { size = (uint)sizeof(TksInputStatus) };
            Errors.Check(Native.tks_input_status(Handle, client, &status));
            return new InputStatus(status);
        }

        /// <summary>Says that this world has loaded a level that <see cref="LoadLevel"/> named, and spawned its placed objects.</summary>
        public void FinishLoading(string level) => WithText(level, (world, text) => Native.tks_finish_loading(world, text.data, text.length));

        /// <summary>Passes both directions through a simulated link, so the round trip gains twice the latency. Only the first call's seed counts.</summary>
        public void SimulateLink(LinkConditions conditions)
        {
            TksLinkDesc desc = (conditions ?? throw new ArgumentNullException(nameof(conditions))).Describe();
            Errors.Check(Native.tks_net_simulate_link(Handle, &desc));
        }

        /// <summary>With <see cref="NetOptions.Carried"/>, hands in a datagram. The next frame reads it.</summary>
        public void ReceiveDatagram(ulong peer, ReadOnlySpan<byte> datagram)
        {
            fixed (byte* first = datagram)
            {
                Errors.Check(Native.tks_net_receive(Handle, peer, first, (nuint)datagram.Length));
            }
        }

        /// <summary>With <see cref="NetOptions.Carried"/>, passes on the datagrams to send. Call it after each frame. They may be lost, duplicated and reordered.</summary>
        public void TakeDatagrams(DatagramSender send)
        {
            _ = send ?? throw new ArgumentNullException(nameof(send));
            TksDatagram* datagrams;
            nuint count;
            Errors.Check(Native.tks_net_take_datagrams(Handle, &datagrams, &count));

            // The sender gets a copy, so that whatever it does to the world cannot free what it is reading.
            const int LongestDatagram = 1200;
            Span<byte> copy = stackalloc byte[LongestDatagram];
            uint takes = ++World.DatagramTakes;
            for (nuint index = 0; index < count && !World.IsDisposed && takes == World.DatagramTakes; index++)
            {
                new ReadOnlySpan<byte>(datagrams[index].data, (int)datagrams[index].size).CopyTo(copy);
                send(datagrams[index].peer, copy.Slice(0, (int)datagrams[index].size));
            }
        }

        /// <summary>Ends every connection, and tells the other side why. The entities stay until <see cref="Dispose"/>.</summary>
        public void Disconnect(string message = "") => WithText(message, (world, text) => Native.tks_net_disconnect(world, text.data, text.length));

        /// <summary>
        /// Disconnects, closes the socket, and on a client destroys what came from the server. During a frame, that happens when it ends.
        /// The world can then be started again.
        /// </summary>
        public void Dispose()
        {
            GC.SuppressFinalize(this);
            byte isInFrame;
            if (World.Net != this || World.IsDisposed)
            {
                return;
            }

            Errors.Check(Native.tks_is_in_frame(Handle, &isInFrame));
            World.FrameEnded -= isStopping ? Dispose : (Action?)null;
            isStopping = isInFrame != 0;
            if (isStopping)
            {
                World.FrameEnded += Dispose;
                return;
            }

            int status = Native.tks_net_stop(Handle);
            World.Net = status == Native.TKS_ERROR_INVALID_STATE ? this : null;
            World.Settle(status);
        }

        private protected NetStats ReadStats(ulong client)
        {
            var stats = new TksNetStats { size = (uint)sizeof(TksNetStats) };
            Errors.Check(Native.tks_net_stats(Handle, client, &stats));
            return new NetStats(stats);
        }

        private protected List<FieldTraffic> ReadTraffic(ulong client)
        {
            TksFieldTraffic* rows;
            nuint count;
            Errors.Check(Native.tks_net_traffic(Handle, client, &rows, &count));
            var traffic = new List<FieldTraffic>();
            foreach (TksFieldTraffic row in new ReadOnlySpan<TksFieldTraffic>(rows, (int)count))
            {
                traffic.Add(new FieldTraffic(World.NameOf(row.replicator), World.NameOf(row.component), NativeArena.Read(row.field), (long)row.bits));
            }

            return traffic;
        }

        private protected void WithText(string text, Func<ulong, TksText, int> call)
        {
            using var arena = new NativeArena();
            World.Settle(call(Handle, arena.Text(text)));
        }

        private protected virtual void Raise(in TksNetEvent happened) => (happened.kind switch
        {
            Native.TKS_NET_EVENT_LOAD_LEVEL => LoadLevel,
            Native.TKS_NET_EVENT_UNLOAD_LEVEL => UnloadLevel,
            Native.TKS_NET_EVENT_DATAGRAM_REJECTED => DatagramRejected,
            _ => null,
        })?.Invoke(NativeArena.Read(happened.text));

        private void RaiseEvents()
        {
            TksNetEvent* events;
            nuint count;
            Errors.Check(Native.tks_net_events(Handle, &events, &count));
            for (nuint index = 0; index < count; index++)
            {
                try
                {
                    World.CloseAllQueries();
                    Raise(events[index]);
                }
                catch (Exception fault)
                {
                    World.Faults.Add((this, events[index].kind), fault);
                }
            }
        }
    }
}
