#nullable enable
using System;
using Tickstone;

namespace Bees
{
    /// <summary>The box that the battle is fought in, in metres. Its floor is centred on the origin, and the yellow base is toward -x.</summary>
    public static class Field
    {
        public const int Length = 100;
        public const int Height = 20;
        public const int Width = 30;
        public const int TileCount = Length * Width;

        /// <summary>How far each base reaches from its end wall.</summary>
        public const int BaseLength = 10;

        /// <summary>The length of the strip in the middle over which resources appear.</summary>
        public const int MiddleLength = 20;

        public static Vec3 Min => new Vec3(-Length / 2, 0, -Width / 2);

        public static Vec3 Max => new Vec3(Length / 2, Height, Width / 2);

        /// <summary>Whether a point is over a base, and whose base is nearer.</summary>
        public static bool IsInBase(Vec3 point, out Side owner)
        {
            owner = point.X < 0 ? Side.Yellow : Side.Blue;
            return Math.Abs(point.X) >= (Length / 2) - BaseLength;
        }

        /// <summary>A point in the air over a base, well clear of its edges.</summary>
        public static Vec3 RandomPointInBase(Side side, ref RandomStream random)
        {
            const float Margin = 1.5f;
            var centre = new Vec3((side == Side.Yellow ? -1 : 1) * (Length - BaseLength) / 2f, Height / 2f, 0);
            var extent = new Vec3((BaseLength / 2f) - Margin, Height / 4f, (Width / 2f) - Margin);
            return centre + (random.NextInCube() * extent);
        }

        /// <summary>A point just under the ceiling, over the middle.</summary>
        public static Vec3 RandomPointInMiddle(ref RandomStream random) =>
            new Vec3(0, Height - 1, 0) + (random.NextInCube() * new Vec3(MiddleLength / 2f, 1, Width / 2f));

        public static int TileUnder(Vec3 point) =>
            (Math.Clamp((int)(point.X - Min.X), 0, Length - 1) * Width) + Math.Clamp((int)(point.Z - Min.Z), 0, Width - 1);

        /// <summary>The centre of a resource that lies on a tile with this many others below it.</summary>
        public static Vec3 PlaceInStack(int tile, int below, float thickness) =>
            Min + new Vec3((tile / Width) + 0.5f, Math.Min((below + 0.5f) * thickness, Height), (tile % Width) + 0.5f);
    }
}
