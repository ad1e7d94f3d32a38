#nullable enable
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees
{
    /// <summary>
    /// The throb of the bees at one moment: a wave for each axis, at 2, 3 and 5 cycles a second. An angle is an integer
    /// that wraps once a cycle, so the waves stay exact however long the battle lasts.
    /// </summary>
    public readonly struct Pulse
    {
        /// <summary>The share of its size by which a bee swells and shrinks.</summary>
        public const float Depth = 0.25f;

        /// <summary>A bee's length, as a multiple of its width.</summary>
        private const float Elongation = 1.8f;

        private readonly int angle;

        public Pulse(double seconds) => angle = unchecked((int)(long)(seconds % 1 * (1L << 32)));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3 ScaleOf(in Body body) => new Vec3(Girth(body, 2), Girth(body, 3), Girth(body, 5) * Elongation);

        /// <summary>The wave is a cubic, which looks like a sine at a fraction of its cost.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private float Girth(in Body body, int cyclesPerSecond)
        {
            const float CubicsPeak = 0.385f;
            float halfTurns = unchecked(body.Phase + (angle * cyclesPerSecond)) * (1f / (1L << 31));
            return body.Size * (1 + (Depth / CubicsPeak * halfTurns * (1 - (halfTurns * halfTurns))));
        }
    }
}
