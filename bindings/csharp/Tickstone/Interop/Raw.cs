#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>Bit and byte operations that .NET Standard lacks.</summary>
    internal static unsafe class Raw
    {
        /// <summary>Zeroed native memory.</summary>
        public static byte* AllocateZeroed(int size)
        {
            var memory = (byte*)Marshal.AllocHGlobal(size);
            new Span<byte>(memory, size).Clear();
            return memory;
        }

        /// <summary>Reads a value that need not be aligned.</summary>
        public static T Read<T>(ReadOnlySpan<byte> bytes)
            where T : unmanaged => MemoryMarshal.Read<T>(bytes);

        /// <summary>Copies a native array into a reused one, so that a span which is kept too long is stale but safe.</summary>
        public static ReadOnlySpan<T> Keep<T>(void* first, nuint count, ref T[] room)
            where T : unmanaged
        {
            var items = new ReadOnlySpan<T>(first, checked((int)count));
            if (room.Length < items.Length)
            {
                room = new T[Math.Max(items.Length, room.Length * 2)];
            }

            items.CopyTo(room);
            return room.AsSpan(0, items.Length);
        }

        public static void Write<T>(Span<byte> bytes, T value)
            where T : unmanaged => MemoryMarshal.Write(bytes, ref value);

        public static Span<byte> Bytes<T>(ref T value)
            where T : unmanaged => MemoryMarshal.AsBytes(MemoryMarshal.CreateSpan(ref value, 1));

        public static ReadOnlySpan<byte> ReadOnlyBytes<T>(in T value)
            where T : unmanaged
        {
            // The span holds a tracked reference, so it stays right if the value moves once it is no longer fixed.
            fixed (T* address = &value)
            {
                return Bytes(ref *address);
            }
        }

        /// <summary>The position of the lowest set bit, of which there must be one.</summary>
        /// <remarks>That bit alone is a power of two, which a float holds exactly, and its exponent is the answer.</remarks>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static int LowestBit(ulong bits)
        {
            float power = (long)(bits & (0 - bits));
            return ((*(int*)&power >> 23) & 0xFF) - 127;
        }

        /// <summary>The first position from <paramref name="start"/> whose bit has this state, or else <paramref name="end"/>.</summary>
        public static int NextBit(ulong* bits, int start, int end, bool isSet)
        {
            for (ulong flip = isSet ? 0 : ulong.MaxValue; start < end; start = (start | 63) + 1)
            {
                ulong rest = (bits[start >> 6] ^ flip) >> start;
                if (rest != 0)
                {
                    return Math.Min(start + LowestBit(rest), end);
                }
            }

            return end;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool IsSet(ulong* bits, uint index) => ((bits[index >> 6] >> (int)index) & 1) != 0;

        /// <summary>64-bit FNV-1a, which is the same on every runtime, as <see cref="HashCode"/> is not.</summary>
        public static ulong Hash(ReadOnlySpan<byte> bytes, ulong hash = 0xCBF29CE484222325)
        {
            foreach (byte next in bytes)
            {
                hash = (hash ^ next) * 0x100000001B3;
            }

            return hash;
        }
    }
}
