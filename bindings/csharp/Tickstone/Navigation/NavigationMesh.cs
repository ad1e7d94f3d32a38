#nullable enable
using System;
using System.Threading;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>
    /// Where agents of one size can walk. Any number of worlds and threads may use one at once. It is the NavMesh of the other
    /// languages, under a name that Unity does not use.
    /// </summary>
    public sealed unsafe partial class NavigationMesh : IDisposable
    {
        private readonly bool belongsToWorld;
        private long handle;

        internal NavigationMesh(ulong handle, bool belongsToWorld = false) => (this.handle, this.belongsToWorld) = ((long)handle, belongsToWorld);

        /// <summary>Counts and measures it, which takes a pass over its polygons.</summary>
        public NavMeshInfo Info
        {
            get
            {
                var info = new TksNavMeshInfo { size = (uint)sizeof(TksNavMeshInfo) };
                Errors.Check(Native.tks_nav_mesh_info(Handle, &info));
                return new NavMeshInfo(info);
            }
        }

        internal ulong Handle => handle != 0 ? (ulong)handle : throw new ObjectDisposedException(nameof(NavigationMesh));

        /// <summary>Finds where an agent can walk on triangles, each of which is three indices, wound as Unity's are. Any thread may call it.</summary>
        public static NavigationMesh Bake(ReadOnlySpan<Vec3> vertices, ReadOnlySpan<int> indices, BakeSettings? settings = null, BakeProgress? progress = null)
        {
            using var arena = new NativeArena();
            TksNavBakeDesc desc = Describe(settings, progress, arena);
            ulong mesh;
            fixed (void* firstVertex = vertices, firstIndex = indices)
            {
                Errors.Check(Native.tks_nav_bake((TksVec3*)firstVertex, (nuint)vertices.Length, (uint*)firstIndex, (nuint)indices.Length, &desc, &mesh));
            }

            return new NavigationMesh(mesh);
        }

        /// <summary>Bakes the contents of a Wavefront OBJ file.</summary>
        public static NavigationMesh BakeObj(ReadOnlySpan<byte> file, BakeSettings? settings = null, BakeProgress? progress = null)
        {
            using var arena = new NativeArena();
            TksNavBakeDesc desc = Describe(settings, progress, arena);
            ulong mesh;
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_nav_bake_obj(first, (nuint)file.Length, &desc, &mesh));
            }

            return new NavigationMesh(mesh);
        }

        /// <summary>Checks and loads the contents of a .nav file.</summary>
        public static NavigationMesh Load(ReadOnlySpan<byte> file)
        {
            TickstoneRuntime.EnsureLoaded();
            ulong mesh;
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_nav_mesh_load(first, (nuint)file.Length, &mesh));
            }

            return new NavigationMesh(mesh);
        }

        /// <summary>The contents of a .nav file. Obstacles and links are no part of it.</summary>
        public byte[] Save()
        {
            nuint size;
            int status = Native.tks_nav_mesh_save(Handle, null, 0, &size);
            byte[] file = status == Native.TKS_ERROR_BUFFER_TOO_SMALL ? new byte[size] : throw Errors.FromStatus(status);
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_nav_mesh_save(Handle, first, size, &size));
            }

            return file;
        }

        /// <summary>Its memory goes once no world uses it. <see cref="World.NavMesh"/> belongs to its world, and ignores this.</summary>
        public void Dispose()
        {
            if (!belongsToWorld)
            {
                Destroy();
            }
        }

        /// <summary>After a shutdown the handle is stale, and there is nothing left to free.</summary>
        internal void Destroy() => _ = Native.tks_nav_mesh_destroy((ulong)Interlocked.Exchange(ref handle, 0));

        private static TksNavBakeDesc Describe(BakeSettings? settings, BakeProgress? progress, NativeArena arena)
        {
            TickstoneRuntime.EnsureLoaded();
            return (settings ?? new BakeSettings()).Describe(arena, progress);
        }
    }
}
