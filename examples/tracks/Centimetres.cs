using System;
using Tickstone;

namespace Tracks
{
    /// <summary>Positions as the wire has them.</summary>
    internal static class Centimetres
    {
        public const int Words = 3;
        private const int PerMetre = 100;

        public static void Write(Vec3 position, Span<uint> words)
        {
            var writer = new WordWriter(words);
            writer.Write(position.X, PerMetre);
            writer.Write(position.Y, PerMetre);
            writer.Write(position.Z, PerMetre);
        }

        public static Vec3 Round(Vec3 position)
        {
            Span<uint> words = stackalloc uint[Words];
            Write(position, words);
            var reader = new WordReader(words);
            return new Vec3(reader.ReadFloat(PerMetre), reader.ReadFloat(PerMetre), reader.ReadFloat(PerMetre));
        }
    }
}
