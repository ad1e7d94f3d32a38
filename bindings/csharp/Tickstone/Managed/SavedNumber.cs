#nullable enable
using System;
using System.Globalization;
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>A saved number on its way to the type that its member has now, by the rules of the native library.</summary>
    internal readonly struct SavedNumber
    {
        private const double TwoTo63 = 9223372036854775808.0;
        private const decimal BeyondAnyInteger = 1e20m;

        private readonly double real;

        /// <summary>The nearest integer. A decimal holds any of 64 bits, signed or not.</summary>
        private readonly decimal integer;
        private readonly bool isReal;

        public SavedNumber(SavedValue saved)
        {
            isReal = saved.Kind is FieldKind.F32 or FieldKind.F64;
            if (isReal)
            {
                real = saved.Kind == FieldKind.F32 ? MemoryMarshal.Read<float>(saved.Payload) : MemoryMarshal.Read<double>(saved.Payload);
                double whole = double.IsNaN(real) ? 0 : Math.Round(real, MidpointRounding.AwayFromZero);
                integer = whole < -TwoTo63 ? -BeyondAnyInteger : whole < 0 ? (long)whole : whole < 2 * TwoTo63 ? (ulong)whole : BeyondAnyInteger;
                return;
            }

            ulong bits = 0;
            saved.Payload.CopyTo(Raw.Bytes(ref bits));
            bits = saved.Kind == FieldKind.Bool ? Math.Min(bits, 1) : bits;
            int unused = 64 - (8 * saved.Payload.Length);
            long signed = (long)bits << unused >> unused;
            integer = IsSigned(saved.Kind) ? signed : (decimal)bits;
            real = IsSigned(saved.Kind) ? signed : (double)bits;
        }

        public static bool IsNumber(FieldKind kind) => kind is >= FieldKind.Bool and <= FieldKind.F64;

        /// <summary>Fills a value with the nearest number of its kind, and returns whether this one is in its range.</summary>
        public bool Write(FieldKind kind, Span<byte> value)
        {
            long bits;
            bool fits = true;
            if (kind == FieldKind.F64)
            {
                bits = BitConverter.DoubleToInt64Bits(real);
            }
            else if (kind == FieldKind.F32)
            {
                fits = !(double.IsFinite(real) && float.IsInfinity((float)real));
                bits = BitConverter.SingleToInt32Bits(fits ? (float)real : Math.Sign(real) * float.MaxValue);
            }
            else
            {
                decimal span = (decimal)(ulong.MaxValue >> (64 - (8 * value.Length))) + 1, lowest = IsSigned(kind) ? -span / 2 : 0;
                decimal nearest = kind == FieldKind.Bool ? Math.Abs(Math.Sign(integer)) : Math.Clamp(integer, lowest, lowest + span - 1);
                fits = nearest == integer && !double.IsNaN(real);
                bits = nearest < 0 ? (long)nearest : (long)(ulong)nearest;
            }

            Raw.Bytes(ref bits).Slice(0, value.Length).CopyTo(value);
            return fits;
        }

        public override string ToString() => isReal ? real.ToString("R", CultureInfo.InvariantCulture) : integer.ToString(CultureInfo.InvariantCulture);

        private static bool IsSigned(FieldKind kind) => kind is FieldKind.I8 or FieldKind.I16 or FieldKind.I32 or FieldKind.I64;
    }
}
