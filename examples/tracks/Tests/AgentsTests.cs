using System.Linq;
using System.Numerics;
using NUnit.Framework;

namespace Tracks.Tests
{
    public sealed class AgentsTests
    {
        [Test]
        public void AgentsKeepMovingWithinTheirLimitsOfSpeedAndAcceleration()
        {
            const float Rounding = 0.05f;
            Motion motion = Agents.Generate(count: 200, ticks: 300);
            for (int id = 0; id < 200; id++)
            {
                Vector2[] path = motion.Ticks.Select(tick => new Vector2(tick[id].Position.X, tick[id].Position.Z)).ToArray();
                Vector2[] velocities = RateOfChange(path);
                Assert.Greater(velocities.Average(velocity => velocity.Length()), 1);
                Assert.LessOrEqual(velocities.Max(velocity => velocity.Length()), Agents.TopSpeed + Rounding);
                Assert.LessOrEqual(RateOfChange(velocities).Max(change => change.Length()), Agents.TopAcceleration + Rounding);
            }
        }

        private static Vector2[] RateOfChange(Vector2[] values) =>
            values.Zip(values.Skip(1), (before, after) => (after - before) * Agents.TicksPerSecond).ToArray();
    }
}
