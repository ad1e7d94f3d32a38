#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees
{
    /// <summary>How things move, in metres and seconds.</summary>
    /// <remarks>What runs for every bee is written axis by axis, because Mono copies each intermediate vector through memory.</remarks>
    public static class Motion
    {
        public const float HuntingSpeed = 40;
        public const float FetchingSpeed = 25;
        public const float CarryingSpeed = 20;

        /// <summary>How near a bee must come to sting, to take a resource or to drop it.</summary>
        public const float Reach = 0.75f;

        private const float Gravity = 20;
        private const float Jitter = 60;
        private const float Pull = 14;
        private const float Push = 11;
        private const float Drag = 1.2f;
        private const float Agility = 5;

        /// <summary>The share of its speed toward a wall that a thing keeps when it bounces.</summary>
        private const float Bounciness = 0.5f;

        /// <summary>Where a load hangs, seen from its bee.</summary>
        public static Vec3 LoadOffset => new Vec3(0, -0.3f, 0);

        /// <summary>Shakes a bee, pulls it toward one ally and pushes it from another.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Flock(in Vec3 position, ref Vec3 velocity, in Vec3 liked, in Vec3 disliked, in Vec3 shake, float delta)
        {
            float pull = Pull / Distance(position, liked);
            float push = Push / Distance(position, disliked);
            velocity.X += ((shake.X * Jitter) + ((liked.X - position.X) * pull) - ((disliked.X - position.X) * push) - (velocity.X * Drag)) * delta;
            velocity.Y += ((shake.Y * Jitter) + ((liked.Y - position.Y) * pull) - ((disliked.Y - position.Y) * push) - (velocity.Y * Drag)) * delta;
            velocity.Z += ((shake.Z * Jitter) + ((liked.Z - position.Z) * pull) - ((disliked.Z - position.Z) * push) - (velocity.Z * Drag)) * delta;
        }

        /// <summary>Turns a bee toward a goal, and returns whether that is within reach.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool Approach(in Vec3 position, ref Vec3 velocity, in Vec3 goal, float speed, float delta)
        {
            float distance = Distance(position, goal);
            velocity = Vec3.Lerp(velocity, (goal - position) * (speed / distance), Agility * delta);
            return distance <= Reach;
        }

        /// <summary>Moves a thing and bounces it off the field's six sides. Returns whether it met one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool Move(ref Vec3 position, ref Vec3 velocity, float delta) =>
            MoveBetween(-Field.Length / 2, Field.Length / 2, ref position.X, ref velocity.X, delta)
            | MoveBetween(0, Field.Height, ref position.Y, ref velocity.Y, delta)
            | MoveBetween(-Field.Width / 2, Field.Width / 2, ref position.Z, ref velocity.Z, delta);

        /// <summary>Like <see cref="Move"/>, under gravity.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool Throw(ref Vec3 position, ref Vec3 velocity, float delta)
        {
            velocity.Y -= Gravity * delta;
            return Move(ref position, ref velocity, delta);
        }

        /// <summary>Lets a thing fall straight down.</summary>
        public static void Drop(ref Vec3 position, ref float speed, float delta)
        {
            speed += Gravity * delta;
            position.Y -= speed * delta;
        }

        /// <summary>It is never quite zero, so it is safe to divide by.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static float Distance(in Vec3 from, in Vec3 to)
        {
            float x = to.X - from.X, y = to.Y - from.Y, z = to.Z - from.Z;
            return MathF.Sqrt((x * x) + (y * y) + (z * z) + 1e-12f);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static bool MoveBetween(float min, float max, ref float position, ref float velocity, float delta)
        {
            float next = position + (velocity * delta);
            if (next >= min && next <= max)
            {
                position = next;
                return false;
            }

            position = next < min ? min : max;
            velocity *= -Bounciness;
            return true;
        }
    }
}
