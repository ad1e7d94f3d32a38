#nullable enable
using System;
using System.Text;
using System.Threading;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Reading and ending the work that a service hands out.</summary>
    internal static unsafe class ServiceWork
    {
        public static ReadOnlySpan<byte> DataOf(in TksWork work) => new ReadOnlySpan<byte>(work.data, (int)work.data_size);

        public static float Seconds(TimeSpan time) => (float)(time == Timeout.InfiniteTimeSpan ? TimeSpan.MaxValue : time).TotalSeconds;

        public static StoredSlot Load(ComponentType type, in TksStoredValue value)
        {
            StoredSlot slot = type.CreateSlot();
            try
            {
                if (value.exists != 0)
                {
                    slot.Load(new ReadOnlySpan<byte>(value.data, (int)value.data_size));
                }
            }
            catch (TickstoneException fault)
            {
                throw new TickstoneException(fault.Kind, $"Key '{NativeArena.Read(value.key)}': {fault.Message}");
            }

            return slot;
        }

        public static int Commit(ulong work, ReadOnlySpan<byte> reply)
        {
            fixed (byte* data = reply)
            {
                return Native.tks_work_commit(work, data, (nuint)reply.Length);
            }
        }

        /// <summary>It fails only if the library has been shut down, and nobody is left to tell then.</summary>
        public static void Fail(ulong work, string? message)
        {
            byte[] utf8 = Encoding.UTF8.GetBytes(message ?? "");
            fixed (byte* text = utf8)
            {
                _ = Native.tks_work_fail(work, text, (nuint)utf8.Length);
            }
        }
    }
}
