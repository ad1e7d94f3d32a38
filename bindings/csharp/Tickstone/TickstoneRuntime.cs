#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The native library as a whole. An editor never unloads it, so what it holds must be given back before the C# goes.</summary>
    public static class TickstoneRuntime
    {
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(2);
        private static readonly List<World> Worlds = new List<World>();
        private static bool isLoaded;

        /// <summary>How many worlds have not been disposed of.</summary>
        public static int WorldCount
        {
            get
            {
                lock (Worlds)
                {
                    return Worlds.Count;
                }
            }
        }

        /// <summary>
        /// Disposes of every world and service, closes every socket, joins every thread and frees all native memory. No <c>ref</c> or span
        /// into a world may be used afterwards. New worlds can be created.
        /// </summary>
        public static void Shutdown()
        {
            var faults = new Faults();
            DisposeWorlds(faults);
            if (WorldCount > 0)
            {
                throw new TickstoneException(ErrorKind.Busy, "A world is still running a frame, and will be disposed of when that ends. Shut down again then.");
            }

            if (isLoaded)
            {
                Errors.Check(Native.tks_shutdown());
            }

            faults.ThrowIfAny();
        }

        /// <summary>The worlds that have not been disposed of, oldest first, in a new array.</summary>
        public static World[] GetWorlds()
        {
            lock (Worlds)
            {
                return Worlds.ToArray();
            }
        }

        /// <summary>Takes the native library's oldest waiting message, if it has one. It keeps the last 256.</summary>
        public static unsafe bool TryTakeLog(out string message, out bool isError)
        {
            (uint level, TksText text) = (Native.TKS_LOG_NONE, default);
            if (isLoaded)
            {
                Errors.Check(Native.tks_log_take(&level, &text));
            }

            (message, isError) = (level == Native.TKS_LOG_NONE ? "" : NativeArena.Read(text), level == Native.TKS_LOG_ERROR);
            return level != Native.TKS_LOG_NONE;
        }

        /// <summary>Loads the native library, and checks that it is not older than these bindings.</summary>
        internal static void EnsureLoaded()
        {
            lock (Worlds)
            {
                if (isLoaded)
                {
                    return;
                }

                uint version = NativeVersion();
                if (version < Native.TKS_ABI_VERSION)
                {
                    throw new TickstoneException(
                        ErrorKind.Incompatible,
                        $"The native library has ABI version {version}, and this C# needs {Native.TKS_ABI_VERSION}. After an update, restart the editor; otherwise rebuild the library.");
                }

                AppDomain.CurrentDomain.DomainUnload += (_, _) => DisposeWorlds(new Faults());
                isLoaded = true;
            }
        }

        internal static void Track(World world, bool isAlive)
        {
            lock (Worlds)
            {
                Worlds.Remove(world);
                if (isAlive)
                {
                    Worlds.Add(world);
                }
            }
        }

        private static uint NativeVersion()
        {
            try
            {
                return Native.tks_abi_version();
            }
            catch (Exception fault) when (fault is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException)
            {
                throw new TickstoneException(
                    ErrorKind.Io,
                    "The native library could not be loaded. Put libtickstone.so, libtickstone.dylib or tickstone.dll, built for this processor, beside the program.",
                    fault);
            }
        }

        private static void DisposeWorlds(Faults faults)
        {
            ServiceRunner.DisposeAll();
            foreach (World world in GetWorlds())
            {
                try
                {
                    world.Dispose();
                }
                catch (Exception fault)
                {
                    faults.Add(world, fault);
                }
            }

            // A world in the middle of a frame goes when the frame ends.
            for (var waited = Stopwatch.StartNew(); WorldCount > 0 && waited.Elapsed < Patience;)
            {
                Thread.Sleep(1);
            }
        }
    }
}
