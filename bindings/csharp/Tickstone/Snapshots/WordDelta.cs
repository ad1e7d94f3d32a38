#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The general codec: a count, then for each word that changed, its distance from the last and its difference.</summary>
    public static unsafe class WordDelta
    {
        /// <summary><c>avx2</c>, <c>sse2</c>, <c>neon</c> or <c>scalar</c>: the instructions that it scans with here.</summary>
        public static string Simd
        {
            get
            {
                TksText name;
                Errors.Check(Native.tks_simd_name(&name));
                return NativeArena.Read(name);
            }
        }

        /// <summary>A buffer of this many bytes holds any delta of a block of this many words.</summary>
        public static int MaxSize(int words) => checked((int)Native.tks_delta_max_size((nuint)words));

        /// <summary>Writes the difference between two blocks, and returns its size. The words that a shorter baseline lacks count as zero.</summary>
        public static int Encode(ReadOnlySpan<uint> baseline, ReadOnlySpan<uint> current, Span<byte> delta)
        {
            nuint size;
            fixed (uint* from = baseline, to = current)
            fixed (byte* first = delta)
            {
                Errors.Check(Native.tks_delta_encode(from, (nuint)baseline.Length, to, (nuint)current.Length, first, (nuint)delta.Length, &size));
            }

            return (int)size;
        }

        /// <summary>Turns a delta's baseline into its result, and returns the delta's size. A damaged one throws and changes nothing.</summary>
        public static int Apply(ReadOnlySpan<byte> delta, Span<uint> words)
        {
            nuint size;
            fixed (byte* first = delta)
            fixed (uint* block = words)
            {
                Errors.Check(Native.tks_delta_apply(first, (nuint)delta.Length, block, (nuint)words.Length, &size));
            }

            return (int)size;
        }
    }
}
