#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private NavEvent[] navEvents = Array.Empty<NavEvent>();

        /// <summary>
        /// The world's mesh with its obstacles and links, or null. It keeps up with them, and parallel systems may ask it. It lasts
        /// until the world is given another mesh or is disposed of.
        /// </summary>
        public NavigationMesh? NavMesh { get; private set; }

        /// <summary>In a fixed update, what happened to agents in the tick before. Otherwise what did in all ticks of the latest frame.</summary>
        public ReadOnlySpan<NavEvent> NavEvents
        {
            get
            {
                TksNavEvent* events;
                nuint count;
                Errors.Check(Native.tks_nav_events(Handle, &events, &count));

                // A copy, since a span may outlive the native array.
                navEvents = navEvents.Length < (int)count ? new NavEvent[2 * count] : navEvents;
                new ReadOnlySpan<NavEvent>(events, (int)count).CopyTo(navEvents);
                return navEvents.AsSpan(0, (int)count);
            }
        }

        /// <summary>Counts of navigation's work.</summary>
        public NavStats NavStats
        {
            get
            {
                var stats = new TksNavStats { size = (uint)sizeof(TksNavStats) };
                Errors.Check(Native.tks_nav_stats(Handle, &stats));
                return new NavStats(stats);
            }
        }

        /// <summary>Gives the world the mesh that its agents walk on, or takes it away. The world keeps it alive, and a save does not hold it.</summary>
        public void SetNavMesh(NavigationMesh? mesh)
        {
            Errors.Check(Native.tks_nav_set_mesh(Handle, mesh?.Handle ?? 0));
            ForgetNavMesh();
            if (mesh != null)
            {
                ulong current;
                Errors.Check(Native.tks_nav_world_mesh(Handle, &current));
                NavMesh = new NavigationMesh(current, belongsToWorld: true);
            }
        }

        /// <summary>Applies changes to obstacles and links now, which otherwise wait for the tick.</summary>
        public void UpdateNavMesh() => Errors.Check(Native.tks_nav_update_mesh(Handle));

        /// <summary>Writes the line that an agent means to walk, up to its goal, its next link or about 40 polygons ahead. Returns how many corners it has: at most 48.</summary>
        public int NavCorners(Entity agent, Span<Vec3> corners)
        {
            nuint count;
            fixed (Vec3* first = corners)
            {
                Errors.Check(Native.tks_nav_corners(Handle, agent.Bits, (TksVec3*)first, (nuint)corners.Length, &count));
            }

            return (int)count;
        }

        private void ForgetNavMesh()
        {
            NavMesh?.Destroy();
            NavMesh = null;
        }
    }
}
