using System;
using Tickstone;

namespace Bees.Picture
{
    /// <summary>Pixels as 0xRRGGBB, with a depth for each. Points are x to the right, y down and z away from the viewer.</summary>
    internal sealed class Canvas
    {
        private readonly uint[] pixels;
        private readonly float[] depths;

        public Canvas(int width, int height, uint background)
        {
            (Width, Height) = (width, height);
            pixels = new uint[width * height];
            depths = new float[width * height];
            Array.Fill(pixels, background);
            Array.Fill(depths, float.PositiveInfinity);
        }

        public int Width { get; }

        public int Height { get; }

        public uint this[int x, int y] => pixels[(y * Width) + x];

        /// <summary>The colour that is a share of the way from one to another.</summary>
        public static uint Mix(uint from, uint to, float share)
        {
            uint Channel(int shift) => (uint)(((byte)(from >> shift) * (1 - share)) + ((byte)(to >> shift) * share)) << shift;
            return Channel(16) | Channel(8) | Channel(0);
        }

        /// <summary>Paints a parallelogram, given a corner and its two edges, and hides what is painted behind it later.</summary>
        public void Fill(Vec3 corner, Vec3 across, Vec3 along, uint colour)
        {
            // Samples less than a pixel apart leave no holes.
            int columns = 1 + (int)(across.Length * 1.5f), rows = 1 + (int)(along.Length * 1.5f);
            for (int row = 0; row <= rows; row++)
            {
                for (int column = 0; column <= columns; column++)
                {
                    Vec3 point = corner + (across * column / columns) + (along * row / rows);
                    if (IsVisible(point, out int pixel))
                    {
                        (pixels[pixel], depths[pixel]) = (colour, point.Z);
                    }
                }
            }
        }

        /// <summary>Tints a square, which hides nothing.</summary>
        public void Tint(Vec3 centre, int size, uint colour, float opacity)
        {
            for (int cell = 0; cell < size * size; cell++)
            {
                if (IsVisible(centre + new Vec3((cell % size) - (size / 2), (cell / size) - (size / 2), 0), out int pixel))
                {
                    pixels[pixel] = Mix(pixels[pixel], colour, opacity);
                }
            }
        }

        private bool IsVisible(Vec3 point, out int pixel)
        {
            pixel = ((int)point.Y * Width) + (int)point.X;
            return point.X >= 0 && point.X < Width && point.Y >= 0 && point.Y < Height && point.Z <= depths[pixel];
        }
    }
}
