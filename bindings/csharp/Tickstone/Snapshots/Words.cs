#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>Writes values into words, each starting a new one. It allocates nothing, and a write that throws changes nothing.</summary>
    public ref struct WordWriter
    {
        private readonly Span<uint> words;

        /// <summary>Starts at the first word.</summary>
        public WordWriter(Span<uint> words)
        {
            this.words = words;
            Position = 0;
        }

        /// <summary>How many words have been written.</summary>
        public int Position { get; private set; }

        /// <summary>Writes one word.</summary>
        public void Write(uint value) => Next(1)[0] = value;

        /// <summary>Writes one word.</summary>
        public void Write(int value) => Write((uint)value);

        /// <summary>Writes two words, the low half first.</summary>
        public void Write(ulong value) => Raw.Write(MemoryMarshal.AsBytes(Next(2)), value);

        /// <summary>Writes a float exactly, in one word.</summary>
        public void Write(float value) => Write(BitConverter.SingleToInt32Bits(value));

        /// <summary>Writes a float as a number of steps, of which a unit has <paramref name="accuracy"/>. NaN is zero, and the ends clamp.</summary>
        public void Write(float value, int accuracy)
        {
            double steps = Math.Round((double)value * CheckAccuracy(accuracy), MidpointRounding.AwayFromZero);
            Write(double.IsNaN(steps) ? 0 : (int)Math.Clamp(steps, int.MinValue, int.MaxValue));
        }

        /// <summary>Writes a length and then room for <paramref name="capacity"/> bytes, so that the size never varies.</summary>
        public void Write(ReadOnlySpan<byte> bytes, int capacity)
        {
            Span<uint> room = bytes.Length <= capacity
                ? Next(WordsFor(capacity))
                : throw new TickstoneException(ErrorKind.InvalidArgument, $"{bytes.Length} bytes exceed the capacity of {capacity}.");
            room.Clear();
            room[0] = (uint)bytes.Length;
            bytes.CopyTo(MemoryMarshal.AsBytes(room.Slice(1)));
        }

        internal static int WordsFor(int capacity) => 1 + (int)(((uint)capacity + 3L) / 4);

        internal static int CheckAccuracy(int accuracy) =>
            accuracy > 0 ? accuracy : throw new TickstoneException(ErrorKind.InvalidArgument, $"The accuracy is {accuracy}, but must be at least 1 step per unit.");

        private Span<uint> Next(int count)
        {
            if (count > words.Length - Position)
            {
                throw new TickstoneException(ErrorKind.BufferTooSmall, $"{count} more words do not fit: {Position} of {words.Length} are used.");
            }

            Position += count;
            return words.Slice(Position - count, count);
        }
    }

    /// <summary>Reads what a <see cref="WordWriter"/> wrote. Words that came from a peer may hold anything.</summary>
    public ref struct WordReader
    {
        private ReadOnlySpan<uint> rest;

        /// <summary>Starts at the first word.</summary>
        public WordReader(ReadOnlySpan<uint> words) => rest = words;

        /// <summary>How many words have not been read.</summary>
        public readonly int Remaining => rest.Length;

        /// <summary>Reads one word.</summary>
        public uint ReadUInt32() => Next(1)[0];

        /// <summary>Reads one word.</summary>
        public int ReadInt32() => (int)ReadUInt32();

        /// <summary>Reads two words, the low half first.</summary>
        public ulong ReadUInt64() => Raw.Read<ulong>(MemoryMarshal.AsBytes(Next(2)));

        /// <summary>Reads an exact float.</summary>
        public float ReadFloat() => BitConverter.Int32BitsToSingle(ReadInt32());

        /// <summary>Reads a float that was written with this accuracy.</summary>
        public float ReadFloat(int accuracy) => (float)((double)ReadInt32() / WordWriter.CheckAccuracy(accuracy));

        /// <summary>Reads bytes that were written with this capacity.</summary>
        public ReadOnlySpan<byte> ReadBytes(int capacity)
        {
            ReadOnlySpan<uint> room = Next(WordWriter.WordsFor(capacity));
            return room[0] <= capacity
                ? MemoryMarshal.AsBytes(room.Slice(1)).Slice(0, (int)room[0])
                : throw new TickstoneException(ErrorKind.Corrupt, $"A length of {room[0]} exceeds the capacity of {capacity}.");
        }

        private ReadOnlySpan<uint> Next(int count)
        {
            ReadOnlySpan<uint> taken = count <= rest.Length
                ? rest.Slice(0, count)
                : throw new TickstoneException(ErrorKind.Corrupt, $"{count} words are wanted, but {rest.Length} are left.");
            rest = rest.Slice(count);
            return taken;
        }
    }
}
