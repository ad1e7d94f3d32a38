#nullable enable
using System;
using System.Threading;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Lets other threads watch one bake, and cancel it.</summary>
    public sealed unsafe class BakeProgress : IDisposable
    {
        private long handle;

        /// <summary>Makes one, to be passed to a bake.</summary>
        public BakeProgress()
        {
            TickstoneRuntime.EnsureLoaded();
            ulong created;
            Errors.Check(Native.tks_nav_progress_create(&created));
            handle = (long)created;
        }

        /// <summary>How much of the bake is done, from 0 to 1.</summary>
        public float Fraction
        {
            get
            {
                float fraction;
                Errors.Check(Native.tks_nav_progress_fraction(Handle, &fraction));
                return fraction;
            }
        }

        internal ulong Handle => handle != 0 ? (ulong)handle : throw new ObjectDisposedException(nameof(BakeProgress));

        /// <summary>Makes the bake throw soon, with <see cref="ErrorKind.InvalidState"/>.</summary>
        public void Cancel() => Errors.Check(Native.tks_nav_progress_cancel(Handle));

        /// <summary>Also cancels a bake that is still running.</summary>
        public void Dispose() => _ = Native.tks_nav_progress_destroy((ulong)Interlocked.Exchange(ref handle, 0));
    }
}
