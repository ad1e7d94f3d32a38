using System;
using NUnit.Framework;

namespace Tickstone.Tests
{
    [TestFixture]
    public class MathsTests
    {
        [Test]
        public void RotationsAgreeWithSystemNumerics()
        {
            Quat first = Quat.FromAxisAngle(new Vec3(1, 2, 3), 0.7f), second = Quat.FromYaw(-2);
            var point = new Vec3(4, -5, 6);
            Vec3 expected = System.Numerics.Vector3.Transform(point, System.Numerics.Quaternion.Concatenate(first, second));
            Assert.Less(Vec3.Distance(expected, second * first * point), 1e-5f);
            Assert.Less(Vec3.Distance(point, first.Inverse * (first * point)), 1e-5f);
        }

        [TestCase(1f, 2f, -3f)]
        [TestCase(0f, 1f, 0f)]
        [TestCase(0f, 0f, -1f)]
        public void LookingAlongADirectionTurnsForwardOntoIt(float x, float y, float z)
        {
            var direction = new Vec3(x, y, z);
            Assert.Less(Vec3.Distance(direction.Normalized, Quat.LookAlong(direction) * Vec3.Forward), 1e-6f);
        }

        [Test]
        public void SlerpTakesTheShortWayRound()
        {
            Quat middle = Quat.Slerp(Quat.FromYaw(3), Quat.FromYaw(-3), 0.5f);
            Assert.AreEqual(0, Quat.Angle(middle, Quat.FromYaw(MathF.PI)), 1e-5);
        }

        [Test]
        public void NormalisingZeroGivesNoNaN()
        {
            Assert.AreEqual(Vec3.Zero, Vec3.Zero.Normalized);
            Assert.AreEqual(Quat.Identity, default(Quat).Normalized);
            Assert.AreEqual(Quat.Identity, Quat.LookAlong(Vec3.Zero));
        }
    }
}
