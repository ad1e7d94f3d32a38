#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Native memory for the descs of one call, freed together.</summary>
    internal sealed unsafe class NativeArena : IDisposable
    {
        private readonly List<IntPtr> blocks = new List<IntPtr>();

        public static string Read(TksText text) => text.length == 0 ? "" : Encoding.UTF8.GetString(text.data, checked((int)text.length));

        public static string[] Read(TksText* texts, int count)
        {
            string[] strings = new string[count];
            for (int index = 0; index < count; index++)
            {
                strings[index] = Read(texts[index]);
            }

            return strings;
        }

        /// <summary>Zeroed room for this many values, or null for none.</summary>
        public T* Allocate<T>(int count)
            where T : unmanaged
        {
            if (count == 0)
            {
                return null;
            }

            byte* block = Raw.AllocateZeroed(checked(count * sizeof(T)));
            blocks.Add((IntPtr)block);
            return (T*)block;
        }

        public T* Copy<T>(ReadOnlySpan<T> values)
            where T : unmanaged
        {
            T* copy = Allocate<T>(values.Length);
            values.CopyTo(new Span<T>(copy, values.Length));
            return copy;
        }

        public TksText Text(string? text)
        {
            byte[] utf8 = Encoding.UTF8.GetBytes(text ?? "");
            return new TksText { data = Copy<byte>(utf8), length = (nuint)utf8.Length };
        }

        public TksText* Texts(IReadOnlyList<string> texts)
        {
            TksText* native = Allocate<TksText>(texts.Count);
            for (int index = 0; index < texts.Count; index++)
            {
                native[index] = Text(texts[index]);
            }

            return native;
        }

        public void Dispose()
        {
            blocks.ForEach(Marshal.FreeHGlobal);
            blocks.Clear();
        }
    }
}
