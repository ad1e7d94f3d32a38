#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>How to bake a <see cref="NavigationMesh"/>. Lengths are in world units unless they say cells, and Y is up.</summary>
    [Serializable]
    public sealed unsafe class BakeSettings
    {
        /// <summary>The width of the cells that the triangles are sampled in: about half of the agent's radius.</summary>
        public float CellSize = 0.3f;

        /// <summary>Their height.</summary>
        public float CellHeight = 0.2f;

        /// <summary>The headroom that an agent needs.</summary>
        public float AgentHeight = 2;

        /// <summary>How far the mesh keeps from walls and drops.</summary>
        public float AgentRadius = 0.6f;

        /// <summary>The highest step.</summary>
        public float AgentClimb = 0.9f;

        /// <summary>The steepest ground, in degrees.</summary>
        public float MaxSlope = 45;

        /// <summary>Islands smaller than a square with this side, in cells, are left out.</summary>
        public int MinRegionSize = 8;

        /// <summary>Regions smaller than a square with this side, in cells, join their neighbours.</summary>
        public int MergeRegionSize = 20;

        /// <summary>Walls longer than this are divided; zero divides none.</summary>
        public float MaxEdgeLength = 12;

        /// <summary>How far a wall may be from the cells' outline, in cells.</summary>
        public float MaxEdgeError = 1.3f;

        /// <summary>The distance between samples of the ground's height, in cells; zero takes none.</summary>
        public float DetailDistance = 6;

        /// <summary>How far heights may be from those samples, in cell heights.</summary>
        public float DetailError = 1;

        /// <summary>The side of a tile in cells, from 16 to 4,000. Tiles bake in parallel. Zero makes one tile.</summary>
        public int TileSize;

        /// <summary>How many threads bake; zero for one on each core. The result does not depend on it.</summary>
        public int Threads;

        /// <summary>A bake that is expected to need more bytes than this is refused before it starts.</summary>
        public long MemoryLimit = 2L << 30;

        /// <summary>Gives the ground its area types. A later volume overrides an earlier one, but blocked ground stays so.</summary>
        public List<AreaVolume> Volumes = new List<AreaVolume>();

        internal TksNavBakeDesc Describe(NativeArena arena, BakeProgress? progress)
        {
            TksNavVolume* volumes = arena.Allocate<TksNavVolume>(Volumes.Count);
            for (int index = 0; index < Volumes.Count; index++)
            {
                AreaVolume volume = Volumes[index];
                volumes[index] = new TksNavVolume { outline = (TksVec3*)arena.Copy<Vec3>(volume.Outline), corner_count = (nuint)volume.Outline.Length, height = volume.Height, area = (uint)volume.Area };
            }

            return new TksNavBakeDesc
            {
                size = (uint)sizeof(TksNavBakeDesc),
                cell_size = Positive(nameof(CellSize), CellSize),
                cell_height = Positive(nameof(CellHeight), CellHeight),
                agent_height = Positive(nameof(AgentHeight), AgentHeight),
                agent_radius = Amount(nameof(AgentRadius), AgentRadius),
                agent_climb = Amount(nameof(AgentClimb), AgentClimb),
                max_slope = Amount(nameof(MaxSlope), MaxSlope),
                min_region_size = (int)Amount(nameof(MinRegionSize), MinRegionSize),
                merge_region_size = (int)Amount(nameof(MergeRegionSize), MergeRegionSize),
                max_edge_length = Amount(nameof(MaxEdgeLength), MaxEdgeLength),
                max_edge_error = Positive(nameof(MaxEdgeError), MaxEdgeError),
                detail_distance = Amount(nameof(DetailDistance), DetailDistance),
                detail_error = Amount(nameof(DetailError), DetailError),
                tile_size = TileSize == 0 ? 0 : (uint)Positive(nameof(TileSize), TileSize),
                threads = Threads == 0 ? 0 : (uint)Positive(nameof(Threads), Threads),
                memory_limit = MemoryLimit > 0 ? (ulong)MemoryLimit : throw OutOfRange(nameof(MemoryLimit), MemoryLimit),
                progress = progress?.Handle ?? 0,
                volumes = volumes,
                volume_count = (nuint)Volumes.Count,
            };
        }

        private static float Positive(string name, float value) => value > 0 ? value : throw OutOfRange(name, value);

        /// <summary>The native library takes zero for its default, and a negative number for zero.</summary>
        private static float Amount(string name, float value) => value == 0 ? -1 : Positive(name, value);

        private static TickstoneException OutOfRange(string name, float value) => new TickstoneException(ErrorKind.InvalidArgument, $"BakeSettings.{name} cannot be {value}.");
    }

    /// <summary>An upright prism that gives the ground inside it an area type.</summary>
    [Serializable]
    public sealed class AreaVolume
    {
        /// <summary>The area that takes ground out of the mesh.</summary>
        public const int Blocked = (int)Native.TKS_NAV_AREA_BLOCKED;

        /// <summary>Its corners, in order.</summary>
        public Vec3[] Outline = Array.Empty<Vec3>();

        /// <summary>How far it reaches above its lowest corner.</summary>
        public float Height;

        /// <summary>A type from 0 to 31, or <see cref="Blocked"/>.</summary>
        public int Area;

        /// <summary>The box between two opposite corners.</summary>
        public static AreaVolume Between(Vec3 a, Vec3 b, int area)
        {
            float y = Math.Min(a.Y, b.Y);
            Vec3[] outline = { new Vec3(a.X, y, a.Z), new Vec3(a.X, y, b.Z), new Vec3(b.X, y, b.Z), new Vec3(b.X, y, a.Z) };
            return new AreaVolume { Outline = outline, Height = Math.Abs(a.Y - b.Y), Area = area };
        }
    }
}
