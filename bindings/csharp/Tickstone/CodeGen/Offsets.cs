#nullable enable
using System;

namespace Tickstone.CodeGen
{
    /// <summary>Assigns a member.</summary>
    public delegate void MemberSetter<TOwner, T>(ref TOwner owner, T value);

    /// <summary>Reads a member.</summary>
    public delegate T MemberGetter<TOwner, T>(ref TOwner owner);

    /// <summary>Measures where members lie in managed memory. Marshal.OffsetOf would answer for the marshalled copy, which differs.</summary>
    public static unsafe class Offsets
    {
        /// <summary>The offset of a field in the value that holds it.</summary>
        public static int Of<TOwner, T>(in TOwner owner, in T field)
            where TOwner : unmanaged
            where T : unmanaged
        {
            fixed (TOwner* start = &owner)
            fixed (T* at = &field)
            {
                return (int)((byte*)at - (byte*)start);
            }
        }

        /// <summary>The offset of an auto-property's hidden field, found by setting it and seeing which byte changes first.</summary>
        public static int OfProperty<TOwner, T>(MemberSetter<TOwner, T> setter)
            where TOwner : unmanaged
            where T : unmanaged
        {
            TOwner owner = default;
            T marked = default;
            Raw.Bytes(ref marked).Fill(1);
            setter(ref owner, marked);
            return Raw.Bytes(ref owner).IndexOf((byte)1);
        }

        internal static int AlignmentOf<T>()
            where T : unmanaged
        {
            AfterOneByte<T> probe = default;
            return Math.Min(Of(in probe, in probe.Value), sizeof(T) & -sizeof(T));
        }

        [System.Runtime.InteropServices.StructLayout(System.Runtime.InteropServices.LayoutKind.Sequential)]
        private struct AfterOneByte<T>
            where T : unmanaged
        {
            public byte First;
            public T Value;
        }
    }
}
