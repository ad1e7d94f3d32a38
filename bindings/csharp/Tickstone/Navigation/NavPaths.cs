#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>One path of a <see cref="NavPaths"/>. It is good until that is used again.</summary>
    public readonly ref struct NavPath
    {
        private readonly TksNavPath native;

        internal NavPath(TksNavPath native, Vec3[] corners, Entity[] links)
        {
            this.native = native;
            Corners = corners.AsSpan((int)native.first_corner, (int)native.corner_count);
            Links = links.AsSpan((int)native.first_corner, (int)native.corner_count);
        }

        /// <summary>Whether it leads to its goal.</summary>
        public PathStatus Status => (PathStatus)native.status;

        /// <summary>The sum of the straight lines between its corners.</summary>
        public float Length => native.length;

        /// <summary>The start, each bend and the end; none if the path is impossible.</summary>
        public ReadOnlySpan<Vec3> Corners { get; }

        /// <summary>For each corner, the link that starts there, or null.</summary>
        public ReadOnlySpan<Entity> Links { get; }
    }

    /// <summary>Receives paths. Use it again, and finding them makes no garbage. Each thread needs its own.</summary>
    public sealed unsafe class NavPaths
    {
        private const int UsualCorners = 16;

        private TksNavPath[] paths = Array.Empty<TksNavPath>();
        private Vec3[] corners = Array.Empty<Vec3>();
        private Entity[] links = Array.Empty<Entity>();

        /// <summary>How many paths it has.</summary>
        public int Count { get; private set; }

        /// <summary>The path for one trip of the last batch.</summary>
        public NavPath this[int index] => (uint)index < (uint)Count ? new NavPath(paths[index], corners, links) : throw Errors.Index(index, Count);

        internal void Find(ulong mesh, ReadOnlySpan<NavTrip> trips, NavFilter filter)
        {
            Count = 0;
            paths = paths.Length < trips.Length ? new TksNavPath[trips.Length] : paths;
            var needed = (nuint)Math.Min((long)trips.Length * UsualCorners, 1 << 20);
            int status;
            do
            {
                if ((nuint)corners.Length < needed)
                {
                    int room = checked((int)(needed + (needed / 2)));
                    (corners, links) = (new Vec3[room], new Entity[room]);
                }

                fixed (TksNavFilter* desc = &filter.Desc)
                fixed (void* firstTrip = trips, firstPath = paths, firstCorner = corners, firstLink = links)
                {
                    status = Native.tks_nav_find_paths(mesh, desc, (TksNavTrip*)firstTrip, (nuint)trips.Length, (TksNavPath*)firstPath, (TksVec3*)firstCorner, (ulong*)firstLink, (nuint)corners.Length, &needed);
                }
            }
            while (status == Native.TKS_ERROR_BUFFER_TOO_SMALL);
            Errors.Check(status);
            Count = trips.Length;
        }
    }
}
