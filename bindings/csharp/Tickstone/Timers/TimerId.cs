#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Names a timer. Once the timer has ended it names no other. A component can hold one.</summary>
    public readonly struct TimerId : IEquatable<TimerId>
    {
        internal TimerId(ulong bits) => Bits = bits;

        /// <summary>Whether it names no timer at all.</summary>
        public bool IsNull => Bits == 0;

        internal ulong Bits { get; }

        /// <summary>Whether both name the same timer.</summary>
        public static bool operator ==(TimerId a, TimerId b) => a.Bits == b.Bits;

        /// <summary>Whether they name different timers.</summary>
        public static bool operator !=(TimerId a, TimerId b) => a.Bits != b.Bits;

        /// <inheritdoc/>
        public bool Equals(TimerId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is TimerId other && Bits == other.Bits;

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
    }

    /// <summary>When a timer fires. <see cref="World.TicksIn"/> turns seconds into ticks.</summary>
    public readonly struct Timing
    {
        private Timing(uint interval, uint flags, Entity owner) => (Interval, Flags, Owner) = (interval, flags, owner);

        internal uint Interval { get; }

        internal uint Flags { get; }

        internal Entity Owner { get; }

        /// <summary>Once, this many ticks from now.</summary>
        public static Timing After(int ticks) => new Timing(Checked(ticks), 0, Entity.Null);

        /// <summary>Every this many ticks, until it is cancelled.</summary>
        public static Timing Every(int ticks) => new Timing(Checked(ticks), Native.TKS_TIMER_LOOPING, Entity.Null);

        /// <summary>It is first due on the present tick, and later rounds count from there.</summary>
        public Timing AtOnce() => new Timing(Interval, Flags | Native.TKS_TIMER_AT_ONCE, Owner);

        /// <summary>It ends without firing when the entity is destroyed.</summary>
        public Timing OwnedBy(Entity owner) => new Timing(Interval, Flags, owner);

        internal static uint Checked(int ticks) =>
            ticks > 0 ? (uint)ticks : throw new TickstoneException(ErrorKind.InvalidArgument, $"A timer's interval is {ticks} ticks, but must be at least 1. To fire now, add AtOnce().");
    }

    /// <summary>A timer that has fired.</summary>
    public readonly struct DueTimer
    {
        internal DueTimer(TimerId timer, Entity owner) => (Timer, Owner) = (timer, owner);

        /// <summary>The timer. It is still active only if it is looping.</summary>
        public TimerId Timer { get; }

        /// <summary>Its owner, which is alive, or <see cref="Entity.Null"/>.</summary>
        public Entity Owner { get; }
    }
}
