using System;
using System.Numerics;
using Tickstone;

namespace Bees.Picture
{
    /// <summary>Paints the field from above its long side. Like a real renderer, it reads only the instance buffers.</summary>
    internal static class FieldPicture
    {
        private const int Width = 1920;
        private const int Height = 800;
        private const float PixelsPerMetre = 16.5f;
        private const uint Black = 0x000000;
        private const uint Background = 0x0E1116;
        private const uint Wall = 0x171B22;
        private const uint Floor = 0x2A303A;
        private const uint Edge = 0x56606E;

        public static Canvas Paint(World world)
        {
            var canvas = new Canvas(Width, Height, Background);
            PaintField(canvas);
            PaintBoxes(canvas, world.GetSystem<DrawResources>().Instances);

            // The more bees there are the fainter each gets, so that a swarm can be seen through.
            InstanceBuffer bees = world.GetSystem<DrawBees>().Instances;
            float opacity = Math.Min(MathF.Sqrt(20_000f / (bees.Count + 1)), 1);
            PaintSpecks(canvas, world.GetSystem<DrawDebris>().Instances, opacity);
            PaintSpecks(canvas, bees, opacity);
            PaintSpecks(canvas, world.GetSystem<DrawBlood>().Instances, opacity);
            return canvas;
        }

        /// <summary>An oblique view, in which what is further back lies higher and to the right.</summary>
        private static Vec3 Project(Vec3 offset) =>
            new Vec3(offset.X + (0.4f * offset.Z), -offset.Y - (0.8f * offset.Z), offset.Z - (0.8f * offset.Y) - (0.4f * offset.X)) * PixelsPerMetre;

        private static Vec3 Place(Vec3 point) => new Vec3(Width / 2, Height / 2, 0) + Project(point - (Vec3.Up * (Field.Height / 2)));

        private static void PaintField(Canvas canvas)
        {
            // The scenery is pushed back, so that it never hides what lies on it.
            void Fill(Vec3 corner, Vec3 across, Vec3 along, uint colour, int layer) =>
                canvas.Fill(Place(corner) + new Vec3(0, 0, 1e5f / layer), Project(across), Project(along), colour);

            Vec3 length = Vec3.Right * Field.Length, height = Vec3.Up * Field.Height, width = Vec3.Forward * Field.Width;
            Fill(Field.Min + width, length, height, Wall, layer: 1);
            Fill(Field.Min, width, height, Canvas.Mix(Wall, Floor, 0.3f), layer: 1);
            for (int tile = 0; tile < Field.TileCount; tile++)
            {
                Vec3 centre = Field.PlaceInStack(tile, 0, 0);
                uint colour = Field.IsInBase(centre, out Side owner) ? Canvas.Mix(Floor, Palette.Of(owner), 0.3f) : Floor;
                bool isDark = (tile + (tile / Field.Width)) % 2 == 0;
                Fill(centre - new Vec3(0.5f, 0, 0.5f), Vec3.Right, Vec3.Forward, Canvas.Mix(colour, Black, isDark ? 0.12f : 0), layer: 2);
            }

            foreach ((Vec3 edge, Vec3 first, Vec3 second) in new[] { (length, height, width), (height, width, length), (width, length, height) })
            {
                foreach (Vec3 start in new[] { Vec3.Zero, first, second, first + second })
                {
                    Fill(Field.Min + start, edge, Vec3.Zero, Edge, layer: 3);
                }
            }
        }

        /// <summary>Paints the three faces of each instance that the viewer can see.</summary>
        private static void PaintBoxes(Canvas canvas, InstanceBuffer instances)
        {
            for (int index = 0; index < instances.Count; index++)
            {
                Matrix4x4 matrix = instances.Matrices[index];
                uint colour = instances.Colours[index];
                Vec3 x = Project(new Vec3(matrix.M11, matrix.M12, matrix.M13));
                Vec3 y = Project(new Vec3(matrix.M21, matrix.M22, matrix.M23)) * 0.8f;
                Vec3 z = Project(new Vec3(matrix.M31, matrix.M32, matrix.M33));
                Vec3 corner = Place(matrix.Translation) + ((x + y - z) / 2);
                canvas.Fill(corner, -x, z, colour);
                canvas.Fill(corner, -x, -y, Canvas.Mix(colour, Black, 0.35f));
                canvas.Fill(corner, z, -y, Canvas.Mix(colour, Black, 0.55f));
            }
        }

        /// <summary>Paints each instance as a dot of about its length, and of at least two pixels.</summary>
        private static void PaintSpecks(Canvas canvas, InstanceBuffer instances, float opacity)
        {
            for (int index = 0; index < instances.Count; index++)
            {
                Matrix4x4 matrix = instances.Matrices[index];
                float pixels = new Vec3(matrix.M31, matrix.M32, matrix.M33).Length * PixelsPerMetre;
                canvas.Tint(Place(matrix.Translation), Math.Max(2, (int)(pixels * opacity)), instances.Colours[index], opacity);
            }
        }
    }
}
