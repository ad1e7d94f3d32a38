#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private WorldPhysics? physics;
        private DebugLine[] debugLines = Array.Empty<DebugLine>();

        /// <summary>Queries, pushes, events, stored shapes and collision levels.</summary>
        public WorldPhysics Physics => physics ??= new WorldPhysics(this);

        /// <summary>Lines for an engine to draw: all of them, or those within reach of a point. The next call overwrites them.</summary>
        public ReadOnlySpan<DebugLine> DebugLines(DebugLayers layers, Vec3 centre = default, float reach = float.PositiveInfinity)
        {
            TksDebugLine* first;
            nuint count;
            Errors.Check(Native.tks_debug_lines(Handle, (uint)layers, (TksVec3*)&centre, reach, &first, &count));
            return Raw.Keep(first, count, ref debugLines);
        }
    }
}
