using System;
using System.Linq;
using System.Numerics;
using Tickstone;

namespace Tracks
{
    /// <summary>The built-in motion: a crowd that seeks random waypoints on hilly ground.</summary>
    internal static class Agents
    {
        public const int TicksPerSecond = 30;
        public const float TopSpeed = 5;
        public const float TopAcceleration = 8;

        private const float FieldSize = 100;
        private const float LowestSpeed = 2;
        private const float Spacing = 1.5f;
        private const float ArrivalDistance = 2;
        private const float Step = 1f / TicksPerSecond;

        public static Motion Generate(int count, int ticks)
        {
            var random = new Random(1);
            Agent[] agents = Enumerable.Range(0, count).Select(id => new Agent(id, random)).ToArray();
            var samples = new Sample[ticks][];
            for (int tick = 0; tick < ticks; tick++)
            {
                KeepApart(agents);
                samples[tick] = new Sample[count];
                foreach (Agent agent in agents)
                {
                    agent.Move(random);
                    samples[tick][agent.Id] = new Sample(agent.Id, OnGround(agent.Position));
                }
            }

            return new Motion(samples);
        }

        private static Vec3 OnGround(Vector2 point) =>
            new Vec3(point.X, 2 * MathF.Sin(point.X / 12) * MathF.Cos(point.Y / 15), point.Y);

        /// <summary>Sorted along x, each agent need only be compared with the next few.</summary>
        private static void KeepApart(Agent[] agents)
        {
            Array.Sort(agents, (left, right) => left.Position.X.CompareTo(right.Position.X));
            for (int i = 0; i < agents.Length; i++)
            {
                for (int j = i + 1; j < agents.Length && agents[j].Position.X - agents[i].Position.X < Spacing; j++)
                {
                    Vector2 apart = agents[j].Position - agents[i].Position;
                    float distance = apart.Length();
                    if (distance is > 0 and < Spacing)
                    {
                        Vector2 push = apart / distance * (TopSpeed * (1 - (distance / Spacing)));
                        agents[j].Push += push;
                        agents[i].Push -= push;
                    }
                }
            }
        }

        private static Vector2 RandomPoint(Random random) => new Vector2(random.NextSingle(), random.NextSingle()) * FieldSize;

        private static Vector2 AtMost(Vector2 vector, float length) =>
            vector.Length() > length ? Vector2.Normalize(vector) * length : vector;

        private sealed class Agent
        {
            private readonly float speed;
            private Vector2 velocity;
            private Vector2 waypoint;

            public Agent(int id, Random random)
            {
                Id = id;
                Position = RandomPoint(random);
                waypoint = RandomPoint(random);
                speed = float.Lerp(LowestSpeed, TopSpeed, random.NextSingle());
            }

            public int Id { get; }

            public Vector2 Position { get; private set; }

            /// <summary>The velocity that neighbours who stand too near ask for on this tick.</summary>
            public Vector2 Push { get; set; }

            public void Move(Random random)
            {
                while (Vector2.Distance(waypoint, Position) < ArrivalDistance)
                {
                    waypoint = RandomPoint(random);
                }

                Vector2 wanted = AtMost((Vector2.Normalize(waypoint - Position) * speed) + Push, speed);
                velocity += AtMost(wanted - velocity, TopAcceleration * Step);
                Position += velocity * Step;
                Push = Vector2.Zero;
            }
        }
    }
}
