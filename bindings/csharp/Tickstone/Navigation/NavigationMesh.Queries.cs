#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed unsafe partial class NavigationMesh
    {
        /// <summary>A short, cheap way between the points of the mesh that are nearest to two others. It is kept in <paramref name="paths"/>.</summary>
        public NavPath FindPath(Vec3 start, Vec3 end, NavPaths paths, NavFilter? filter = null)
        {
            FindPaths(stackalloc[] { new NavTrip(start, end) }, paths, filter);
            return paths[0];
        }

        /// <summary>Replaces the contents of <paramref name="paths"/> with a path for each trip.</summary>
        public void FindPaths(ReadOnlySpan<NavTrip> trips, NavPaths paths, NavFilter? filter = null) =>
            (paths ?? throw new ArgumentNullException(nameof(paths))).Find(Handle, trips, filter ?? NavFilter.Default);

        /// <summary>The nearest point of the mesh within the filter's reach. Of floors above one another, the nearest counts.</summary>
        public NavPoint Nearest(Vec3 point, NavFilter? filter = null)
        {
            Span<NavPoint> result = stackalloc NavPoint[1];
            Nearest(stackalloc[] { point }, result, filter);
            return result[0];
        }

        /// <summary>The nearest point of the mesh to each point.</summary>
        public void Nearest(ReadOnlySpan<Vec3> points, Span<NavPoint> results, NavFilter? filter = null)
        {
            fixed (void* desc = &Desc(filter), first = points, firstResult = results)
            {
                Errors.Check(Native.tks_nav_nearest(Handle, (TksNavFilter*)desc, (TksVec3*)first, Count(points.Length, results.Length), (TksNavPoint*)firstResult));
            }
        }

        /// <summary>The height of the nearest floor that is straight above or below a point, within the filter's reach.</summary>
        public float? Height(Vec3 point, NavFilter? filter = null)
        {
            Span<float> result = stackalloc float[1];
            Height(stackalloc[] { point }, result, filter);
            return float.IsNaN(result[0]) ? null : (float?)result[0];
        }

        /// <summary>The height at each point, or NaN.</summary>
        public void Height(ReadOnlySpan<Vec3> points, Span<float> results, NavFilter? filter = null)
        {
            fixed (void* desc = &Desc(filter), first = points, firstResult = results)
            {
                Errors.Check(Native.tks_nav_height(Handle, (TksNavFilter*)desc, (TksVec3*)first, Count(points.Length, results.Length), (float*)firstResult));
            }
        }

        /// <summary>Walks straight towards the end in plan view, following the floor that it starts on.</summary>
        public NavRay Raycast(Vec3 start, Vec3 end, NavFilter? filter = null)
        {
            Span<NavRay> result = stackalloc NavRay[1];
            Raycast(stackalloc[] { new NavTrip(start, end) }, result, filter);
            return result[0];
        }

        /// <summary>A ray for each trip.</summary>
        public void Raycast(ReadOnlySpan<NavTrip> trips, Span<NavRay> results, NavFilter? filter = null)
        {
            fixed (void* desc = &Desc(filter), first = trips, firstResult = results)
            {
                Errors.Check(Native.tks_nav_raycast(Handle, (TksNavFilter*)desc, (TksNavTrip*)first, Count(trips.Length, results.Length), (TksNavRay*)firstResult));
            }
        }

        /// <summary>Moves from the start by the way to the end, sliding along any wall, as a character does.</summary>
        public NavPoint MoveAlong(Vec3 start, Vec3 end, NavFilter? filter = null)
        {
            Span<NavPoint> result = stackalloc NavPoint[1];
            MoveAlong(stackalloc[] { new NavTrip(start, end) }, result, filter);
            return result[0];
        }

        /// <summary>A move for each trip.</summary>
        public void MoveAlong(ReadOnlySpan<NavTrip> trips, Span<NavPoint> results, NavFilter? filter = null)
        {
            fixed (void* desc = &Desc(filter), first = trips, firstResult = results)
            {
                Errors.Check(Native.tks_nav_move_along(Handle, (TksNavFilter*)desc, (TksNavTrip*)first, Count(trips.Length, results.Length), (TksNavPoint*)firstResult));
            }
        }

        /// <summary>Whether any way leads from one point to another, whatever the area types along it. It takes no search.</summary>
        public bool IsReachable(Vec3 start, Vec3 end, NavFilter? filter = null)
        {
            Span<bool> result = stackalloc bool[1];
            IsReachable(stackalloc[] { new NavTrip(start, end) }, result, filter);
            return result[0];
        }

        /// <summary>Whether any way leads along each trip.</summary>
        public void IsReachable(ReadOnlySpan<NavTrip> trips, Span<bool> results, NavFilter? filter = null)
        {
            fixed (void* desc = &Desc(filter), first = trips, firstResult = results)
            {
                Errors.Check(Native.tks_nav_is_reachable(Handle, (TksNavFilter*)desc, (TksNavTrip*)first, Count(trips.Length, results.Length), (byte*)firstResult));
            }
        }

        /// <summary>A point anywhere on the allowed ground, each as likely as any other.</summary>
        public NavPoint RandomPoint(ref RandomStream random, NavFilter? filter = null)
        {
            Span<NavPoint> result = stackalloc NavPoint[1];
            Draw(ref random, null, 0, result, filter);
            return result[0];
        }

        /// <summary>Fills a span with points anywhere on the allowed ground.</summary>
        public void RandomPoints(ref RandomStream random, Span<NavPoint> results, NavFilter? filter = null) => Draw(ref random, null, 0, results, filter);

        /// <summary>A point within a radius of the centre in plan view, to which an agent can walk from there.</summary>
        public NavPoint RandomPointNear(Vec3 centre, float radius, ref RandomStream random, NavFilter? filter = null)
        {
            Span<NavPoint> result = stackalloc NavPoint[1];
            Draw(ref random, &centre, radius, result, filter);
            return result[0];
        }

        private static ref TksNavFilter Desc(NavFilter? filter) => ref (filter ?? NavFilter.Default).Desc;

        private static nuint Count(int questions, int results) => questions <= results
            ? (nuint)questions
            : throw new TickstoneException(ErrorKind.BufferTooSmall, $"There are {questions} questions, and room for {results} results.");

        private void Draw(ref RandomStream random, Vec3* centre, float radius, Span<NavPoint> results, NavFilter? filter)
        {
            fixed (void* desc = &Desc(filter), state = &random, first = results)
            {
                Errors.Check(Native.tks_nav_random_points(Handle, (TksNavFilter*)desc, (ulong*)state, (TksVec3*)centre, radius, (nuint)results.Length, (TksNavPoint*)first));
            }
        }
    }
}
