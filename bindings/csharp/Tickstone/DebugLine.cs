#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What <see cref="World.DebugLines"/> draws.</summary>
    [Flags]
    public enum DebugLayers
    {
        /// <summary>Nothing.</summary>
        None = 0,

        /// <summary>Outlines: grey if static, blue if kinematic, green if dynamic, dark green asleep, and yellow for triggers.</summary>
        Colliders = (int)Native.TKS_DRAW_COLLIDERS,

        /// <summary>The normals of the last step's contacts, in red.</summary>
        Contacts = (int)Native.TKS_DRAW_CONTACTS,

        /// <summary>The edges of the navigation mesh in blue, or in orange beside an area type, and its links in pink.</summary>
        NavMesh = (int)Native.TKS_DRAW_NAV_MESH,

        /// <summary>The line that each agent means to walk, in yellow.</summary>
        NavPaths = (int)Native.TKS_DRAW_NAV_PATHS,

        /// <summary>A ring and a velocity for each agent: green, or red if it is stuck, without a path or off the mesh.</summary>
        NavAgents = (int)Native.TKS_DRAW_NAV_AGENTS,
    }

    /// <summary>One line, in world space.</summary>
    public readonly struct DebugLine
    {
        /// <summary>One end.</summary>
        public Vec3 From { get; }

        /// <summary>The other.</summary>
        public Vec3 To { get; }

        /// <summary>As 0xRRGGBBAA.</summary>
        public uint Color { get; }
    }
}
