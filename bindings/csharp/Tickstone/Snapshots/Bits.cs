#nullable enable
using System;

namespace Tickstone
{
    /// <summary>Writes bits into bytes, lowest first, as the native library does. It allocates nothing, and a write that throws changes nothing.</summary>
    public ref struct BitWriter
    {
        private readonly Span<byte> bytes;

        /// <summary>Starts at the first bit.</summary>
        public BitWriter(Span<byte> bytes)
        {
            this.bytes = bytes;
            Bits = 0;
        }

        /// <summary>How many bits have been written.</summary>
        public long Bits { get; private set; }

        /// <summary>The bytes so far, the last one padded with zeros.</summary>
        public readonly ReadOnlySpan<byte> Written => bytes.Slice(0, (int)((Bits + 7) / 8));

        /// <summary>Writes one bit.</summary>
        public void Write(bool value) => Write(value ? 1UL : 0UL, 1);

        /// <summary>Writes the lowest bits of a number: up to 64 of them.</summary>
        public void Write(ulong value, int bits)
        {
            for (int left = CheckRoom(Bits, bits, bytes.Length, ErrorKind.BufferTooSmall), taken; left > 0; left -= taken)
            {
                (int index, int used) = ((int)(Bits >> 3), (int)(Bits & 7));
                taken = Math.Min(left, 8 - used);
                bytes[index] = (byte)((bytes[index] & ((1 << used) - 1)) | (((byte)value & ((1 << taken) - 1)) << used));
                value >>= taken;
                Bits += taken;
            }
        }

        internal static int CheckRoom(long position, int bits, int length, ErrorKind lack) =>
            bits is < 0 or > 64 ? throw new TickstoneException(ErrorKind.InvalidArgument, $"A number has from 0 to 64 bits, not {bits}.")
            : position + bits > length * 8L ? throw new TickstoneException(lack, $"The bits end at {position + bits}, beyond a buffer of {length} bytes.")
            : bits;
    }

    /// <summary>Reads what a <see cref="BitWriter"/> wrote.</summary>
    public ref struct BitReader
    {
        private readonly ReadOnlySpan<byte> bytes;

        /// <summary>Starts at the first bit.</summary>
        public BitReader(ReadOnlySpan<byte> bytes)
        {
            this.bytes = bytes;
            Bits = 0;
        }

        /// <summary>How many bits have been read.</summary>
        public long Bits { get; private set; }

        /// <summary>Reads one bit.</summary>
        public bool ReadBool() => Read(1) != 0;

        /// <summary>Reads up to 64 bits.</summary>
        public ulong Read(int bits)
        {
            ulong value = 0;
            for (int left = BitWriter.CheckRoom(Bits, bits, bytes.Length, ErrorKind.Corrupt), taken; left > 0; left -= taken)
            {
                int used = (int)(Bits & 7);
                taken = Math.Min(left, 8 - used);
                value |= (ulong)((bytes[(int)(Bits >> 3)] >> used) & ((1 << taken) - 1)) << (bits - left);
                Bits += taken;
            }

            return value;
        }
    }
}
