#nullable enable
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>The time of the phase that is running, or between frames of the last one.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct TickTime
    {
        private const uint Rerun = 1;

        // The native library fills these.
#pragma warning disable CS0649
        private readonly ulong tick;
        private readonly double seconds;
        private readonly float delta;
        private readonly float alpha;
        private readonly uint flags;
        private readonly uint tickRate;
#pragma warning restore CS0649

        /// <summary>The fixed tick that is running; in <see cref="Phase.Update"/>, the last one that ran.</summary>
        public ulong Tick => tick;

        /// <summary>The ticks so far, and in <see cref="Phase.Update"/> the fraction of the next one, in seconds.</summary>
        public double Seconds => seconds;

        /// <summary>The length of a tick in seconds; in <see cref="Phase.Update"/>, that of the frame.</summary>
        public float Delta => delta;

        /// <summary>In <see cref="Phase.Update"/>, how far the next tick has come, from 0 to 1. Zero in a fixed tick.</summary>
        public float Alpha => alpha;

        /// <summary>Fixed ticks per second.</summary>
        public int TickRate => (int)tickRate;

        /// <summary>Whether this tick has run before, and is running again after a rollback.</summary>
        public bool IsRerun => (flags & Rerun) != 0;

        /// <summary>The tick and the seconds.</summary>
        public override string ToString() => System.FormattableString.Invariant($"tick {tick} ({seconds:0.###} s)");
    }
}
