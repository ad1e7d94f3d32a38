#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickstone
{
    /// <summary>The one layout of inline text, which the native library shares: a 32-bit length, then room for UTF-8.</summary>
    internal static class InlineText
    {
        private const int Header = sizeof(uint);

        /// <summary>The text's bytes. The stored length is clamped, since memory can hold anything.</summary>
        public static ReadOnlySpan<byte> Utf8(ReadOnlySpan<byte> stored) =>
            stored.Slice(Header, (int)Math.Min(MemoryMarshal.Read<uint>(stored), (uint)(stored.Length - Header)));

        public static string Read(ReadOnlySpan<byte> stored) => Encoding.UTF8.GetString(Utf8(stored));

        /// <summary>Stores as many whole characters as fit, zeroes the rest, and returns whether all did.</summary>
        public static bool Write(Span<byte> stored, ReadOnlySpan<char> text)
        {
            stored.Clear();
            ReadOnlySpan<char> kept = text.Slice(0, FittingLength(text, stored.Length - Header));
            int length = kept.IsEmpty ? 0 : Encoding.UTF8.GetBytes(kept, stored.Slice(Header));
            MemoryMarshal.Write(stored, ref length);
            return kept.Length == text.Length;
        }

        public static T Make<T>(ReadOnlySpan<char> text, bool truncate)
            where T : unmanaged
        {
            T result = default;
            Span<byte> stored = Raw.Bytes(ref result);
            return Write(stored, text) || truncate ? result : throw new ArgumentException(
                $"The text takes {Encoding.UTF8.GetByteCount(text)} bytes of UTF-8, and a {typeof(T).Name} holds {stored.Length - Header}. Use a larger type, or Truncate.", nameof(text));
        }

        public static ReadOnlySpan<byte> Utf8Of<T>(in T text)
            where T : unmanaged => Utf8(Raw.ReadOnlyBytes(in text));

        public static string TextOf<T>(in T text)
            where T : unmanaged => Read(Raw.ReadOnlyBytes(in text));

        public static int CopyTo<T>(in T text, Span<char> destination)
            where T : unmanaged => Utf8Of(in text).IsEmpty ? 0 : Encoding.UTF8.GetChars(Utf8Of(in text), destination);

        private static int FittingLength(ReadOnlySpan<char> text, int room)
        {
            int index = 0;
            while (index < text.Length)
            {
                char unit = text[index];
                bool isPair = index + 1 < text.Length && char.IsSurrogatePair(unit, text[index + 1]);
                room -= isPair ? 4 : unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
                if (room < 0)
                {
                    break;
                }

                index += isPair ? 2 : 1;
            }

            return index;
        }
    }
}
