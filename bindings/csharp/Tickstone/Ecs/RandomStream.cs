#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>
    /// A repeatable sequence of random numbers, the same as the native library's. It is not for secrets.
    /// Drawing changes the struct, so pass it by <c>ref</c>.
    /// </summary>
    [SuppressMessage("Naming", "CA1711", Justification = "It has this name in every language.")]
    public struct RandomStream
    {
        private const ulong Gamma = 0x9E3779B97F4A7C15;
        private const ulong ChannelStep = 0xD1B54A32D192ED03;

        private ulong state;

        /// <summary>The stream for these four numbers. Code that must not draw the same numbers uses different channels.</summary>
        public RandomStream(ulong seed, ulong tick = 0, ulong key = 0, uint channel = 0) => this = Start(OfTick(seed, tick), key, OfChannel(channel));

        /// <summary>The next 64 bits.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong NextUInt64() => Mix(state = unchecked(state + Gamma));

        /// <summary>A float from 0 up to but not including 1.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public float NextFloat() => (int)(NextUInt64() >> 40) * (1f / (1 << 24));

        /// <summary>A float between two others.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public float NextFloat(float min, float max) => min + ((max - min) * NextFloat());

        /// <summary>An integer from 0 up to but not including <paramref name="bound"/>; zero if that is not positive.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int NextBelow(int bound) => (int)(((NextUInt64() >> 32) * (uint)(bound & ~(bound >> 31))) >> 32);

        /// <summary>An integer from <paramref name="min"/> up to but not including <paramref name="max"/>; <paramref name="min"/> if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int NextInt(int min, int max) => (int)(min + (long)(((NextUInt64() >> 32) * (ulong)Math.Max((long)max - min, 0)) >> 32));

        /// <summary>True with this probability, from 0 to 1.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Chance(float probability) => NextFloat() < probability;

        /// <summary>A point with each coordinate from -1 up to 1. It takes one draw, so it is the cheapest random vector.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3 NextInCube()
        {
            const float Step = 1f / (1 << 20);
            long bits = (long)NextUInt64();
            return new Vec3((int)(bits >> 43) * Step, (int)(bits << 21 >> 43) * Step, (int)(bits << 42 >> 43) * Step);
        }

        /// <summary>A point in the ball of radius 1.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3 NextInSphere()
        {
            Vec3 point;
            do
            {
                point = NextInCube();
            }
            while (point.LengthSquared > 1);
            return point;
        }

        /// <summary>A vector of length 1, with no direction more likely than another.</summary>
        public Vec3 NextDirection()
        {
            Vec3 point;
            do
            {
                point = NextInSphere();
            }
            while (point.LengthSquared < 1e-6f);
            return point.Normalized;
        }

        internal static ulong OfTick(ulong seed, ulong tick) => Mix(unchecked(seed + (tick * Gamma)));

        internal static ulong OfChannel(uint channel) => unchecked(channel * ChannelStep);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static RandomStream Start(ulong ofTick, ulong key, ulong ofChannel)
        {
            RandomStream stream;
            stream.state = unchecked(Mix(ofTick + (key * Gamma)) + ofChannel);
            return stream;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static ulong Mix(ulong bits)
        {
            bits = unchecked((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9);
            bits = unchecked((bits ^ (bits >> 27)) * 0x94D049BB133111EB);
            return bits ^ (bits >> 31);
        }
    }
}
