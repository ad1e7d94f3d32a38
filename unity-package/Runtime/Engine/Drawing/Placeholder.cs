#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>A box and a material for prototypes, which need no assets and no particular render pipeline.</summary>
    public static class Placeholder
    {
        /// <summary>Unity's own cube, with sides of 1.</summary>
        public static Mesh Box => Resources.GetBuiltinResource<Mesh>("Cube.fbx");

        /// <summary>A new material of one colour, with fixed shading and GPU instancing.</summary>
        public static Material Material(Color colour) => new Material(Resources.Load<Shader>("TickstonePlaceholder")) { color = colour, enableInstancing = true };
    }
}
