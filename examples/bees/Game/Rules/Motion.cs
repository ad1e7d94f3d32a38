#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees
{
    /// <summary>How things move, in metres and seconds.</summary>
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
        public static void Flock(Vec3 position, ref Vec3 velocity, Vec3 liked, Vec3 disliked, Vec3 shake, float delta)
        {
            Vec3 acceleration = (shake * Jitter) + WithLength(liked - position, Pull) - WithLength(disliked - position, Push) - (velocity * Drag);
            velocity += acceleration * delta;
        }

        /// <summary>Turns a bee toward a goal, and returns whether that is within reach.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool Approach(Vec3 position, ref Vec3 velocity, Vec3 goal, float speed, float delta)
        {
            Vec3 way = goal - position;
            velocity = Vec3.Lerp(velocity, WithLength(way, speed), Agility * delta);
            return way.LengthSquared <= Reach * Reach;
        }

        /// <summary>Moves a thing and bounces it off the field's six sides. Returns whether it met one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static bool Move(ref Vec3 position, ref Vec3 velocity, float delta)
        {
            Vec3 next = position + (velocity * delta);
            position = next;
            if (Field.Contains(next))
            {
                return false;
            }

            Bounce(ref position, ref velocity);
            return true;
        }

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

        /// <summary>The vector scaled to a length. Zero stays zero, without a branch.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static Vec3 WithLength(Vec3 vector, float length) => vector * (length / MathF.Sqrt(vector.LengthSquared + 1e-12f));

        private static void Bounce(ref Vec3 position, ref Vec3 velocity)
        {
            Vec3 inside = Vec3.Clamp(position, Field.Min, Field.Max);
            velocity.X *= inside.X == position.X ? 1 : -Bounciness;
            velocity.Y *= inside.Y == position.Y ? 1 : -Bounciness;
            velocity.Z *= inside.Z == position.Z ? 1 : -Bounciness;
            position = inside;
        }
    }
}
