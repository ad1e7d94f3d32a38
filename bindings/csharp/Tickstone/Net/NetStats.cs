#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A moment between two ticks.</summary>
    public readonly struct TickPoint
    {
        /// <summary>A tick, and how far it is towards the next.</summary>
        public TickPoint(ulong tick, float fraction) => (Tick, Fraction) = (tick, fraction);

        /// <summary>The tick before it.</summary>
        public ulong Tick { get; }

        /// <summary>How far it is towards the next, from 0 to 1.</summary>
        public float Fraction { get; }

        /// <summary>The tick and the fraction.</summary>
        public override string ToString() => FormattableString.Invariant($"tick {Tick} + {Fraction:0.###}");
    }

    /// <summary>How one player's input stands in a tick.</summary>
    public readonly struct InputStatus
    {
        private readonly TksInputStatus native;

        internal InputStatus(TksInputStatus native) => this.native = native;

        /// <summary>The moment at which the player was seeing other entities, for lag compensation. It is never in the future, or more than a few seconds ago.</summary>
        public TickPoint View => new TickPoint(native.view_tick, native.view_fraction);

        /// <summary>False if this tick's input had not arrived, so that the last one stands in for it.</summary>
        public bool IsFresh => native.is_fresh != 0;

        /// <summary>The ticks so far whose input had not arrived.</summary>
        public long Missed => (long)native.missed;
    }

    /// <summary>What one member of one replicated type has cost.</summary>
    public sealed class FieldTraffic
    {
        internal FieldTraffic(string replicator, string component, string field, long bits) => (Replicator, Component, Field, Bits) = (replicator, component, field, bits);

        /// <summary>The name of the replicator.</summary>
        public string Replicator { get; }

        /// <summary>The name of the component. In the row of a replicator's own costs, that of the replicator.</summary>
        public string Component { get; }

        /// <summary>The name of the member. It is empty for a component with Write and Read methods, and in the row of a replicator's own costs.</summary>
        public string Field { get; }

        /// <summary>The bits that it took, before encryption.</summary>
        public long Bits { get; }

        /// <summary>The names and the bytes.</summary>
        public override string ToString() => $"{Replicator}: {Component}{(Field.Length == 0 ? "" : ".")}{Field}, {Bits / 8} bytes";
    }

    /// <summary>
    /// The measurements of a client, of a server's side of one client, or of a whole server. For a whole server the round trip, jitter and
    /// loss are the worst, and the counts of packets are those of the connected clients.
    /// </summary>
    public readonly struct NetStats
    {
        private readonly TksNetStats native;

        internal NetStats(in TksNetStats native) => this.native = native;

        /// <summary>The smoothed round-trip time.</summary>
        public TimeSpan Rtt => TimeSpan.FromTicks((long)(native.rtt * TimeSpan.TicksPerSecond));

        /// <summary>The mean difference between consecutive round trips.</summary>
        public TimeSpan Jitter => TimeSpan.FromTicks((long)(native.jitter * TimeSpan.TicksPerSecond));

        /// <summary>The share of about the last hundred packets that was not acknowledged.</summary>
        public float Loss => native.loss;

        /// <summary>Whether the link is queueing or dropping because too much is sent.</summary>
        public bool Congested => native.congested != 0;

        /// <summary>Bytes of reliable RPCs that wait to be sent or acknowledged.</summary>
        public long QueuedBytes => native.queued_bytes;

        /// <summary>On a client, by how many ticks it runs ahead of the server.</summary>
        public float Lead => native.lead;

        /// <summary>On a client, the moment at which other entities are shown.</summary>
        public TickPoint View => new TickPoint(native.view_tick, native.view_fraction);

        /// <summary>The bytes a second that the link is trusted with.</summary>
        public long SendRate => (long)native.send_rate;

        /// <summary>Packets sent.</summary>
        public long PacketsSent => (long)native.packets_sent;

        /// <summary>Authentic packets received, without duplicates.</summary>
        public long PacketsReceived => (long)native.packets_received;

        /// <summary>Packets sent and given up as lost.</summary>
        public long PacketsLost => (long)native.packets_lost;

        /// <summary>Bytes sent, with all headers, before encryption.</summary>
        public long BytesSent => (long)native.bytes_sent;

        /// <summary>Bytes received, after decryption.</summary>
        public long BytesReceived => (long)native.bytes_received;

        /// <summary>Bytes of the datagrams sent.</summary>
        public long WireBytesSent => (long)native.wire_bytes_sent;

        /// <summary>Bytes of the datagrams received.</summary>
        public long WireBytesReceived => (long)native.wire_bytes_received;

        /// <summary>Snapshots sent or received.</summary>
        public long Snapshots => (long)native.snapshots;

        /// <summary>On a server, snapshots that the budget or the link cut short.</summary>
        public long PartialSnapshots => (long)native.partial_snapshots;

        /// <summary>How many times an entity was spoken of.</summary>
        public long States => (long)native.states;

        /// <summary>The bytes of state, without the headers of packets.</summary>
        public long StateBytes => (long)native.state_bytes;

        /// <summary>On a server, ticks whose input had not arrived.</summary>
        public long MissedInputs => (long)native.missed_inputs;

        /// <summary>Datagrams that were damaged, forged or meant for no connection.</summary>
        public long RejectedDatagrams => (long)native.rejected_datagrams;

        /// <summary>RPCs that a client had no right to send.</summary>
        public long RefusedRpcs => (long)native.refused_rpcs;

        /// <summary>RPCs for which there was no room, or nobody to take them.</summary>
        public long DroppedRpcs => (long)native.dropped_rpcs;

        /// <summary>On a server, values beyond the range of their accuracy, which were sent as the range's end.</summary>
        public long ClampedValues => (long)native.clamped_values;

        /// <summary>On a server, NaNs that were sent as zero.</summary>
        public long NanValues => (long)native.nan_values;

        /// <summary>On a client, how often the server's state differed from the prediction.</summary>
        public long Rollbacks => (long)native.rollbacks;

        /// <summary>On a client, the ticks that ran again after rollbacks.</summary>
        public long RerunTicks => (long)native.rerun_ticks;

        /// <summary>On a client, the newest tick of which anything has arrived.</summary>
        public ulong NewestTick => native.newest_tick;

        /// <summary>On a client, the newest tick of which all that it predicts has arrived.</summary>
        public ulong ConfirmedTick => native.confirmed_tick;

        /// <summary>On a client, the newest tick of which everything has arrived.</summary>
        public ulong CompleteTick => native.complete_tick;
    }
}
