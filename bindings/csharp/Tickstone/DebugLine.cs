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
