using System.Linq;
using NUnit.Framework;
using Tickstone;

namespace Bees.Tests
{
    public sealed class FlightTests : BattleFixture
    {
        [Test]
        public void ABeeIsShakenPulledTowardOneAllyAndPushedFromAnother()
        {
            Vec3 velocity = Vec3.Zero;
            Motion.Flock(Vec3.Zero, ref velocity, liked: Vec3.Right, disliked: Vec3.Up, shake: Vec3.Forward, delta: 0.1f);
            Assert.IsTrue(velocity.X > 0 && velocity.Y < 0 && velocity.Z > 0, velocity.ToString());
        }

        [Test]
        public void AStrayReturnsToItsOwnSwarm()
        {
            Start(bees: 200);
            World.SetSystemEnabled<Decide>(false);
            Entity stray = Place(Prefabs.YellowFighter, 10, 10, 0);
            TickUntil(() => Where(stray).X < -10);
            Assert.Greater(BeesOf(Side.Blue).Average(bee => Where(bee).X), 25);
        }

        [TestCase(1f, 0f, 0f)]
        [TestCase(-1f, 0f, 0f)]
        [TestCase(0f, 1f, 0f)]
        [TestCase(0f, -1f, 0f)]
        [TestCase(0f, 0f, 1f)]
        [TestCase(0f, 0f, -1f)]
        public void ABeeBouncesOffEverySide(float x, float y, float z)
        {
            StartQuiet();
            var outward = new Vec3(x, y, z);
            Vec3 wall = Vec3.Clamp(new Vec3(0, 10, 0) + (outward * 100), Field.Min, Field.Max);
            Entity bee = Place(Prefabs.BlueFighter, wall.X, wall.Y, wall.Z);
            World.Set(bee, new Velocity(outward * 30));
            World.Tick();
            Assert.IsTrue(IsInField(Where(bee)));
            Assert.Less(Vec3.Dot(World.Read<Velocity>(bee).Value, outward), -10);
        }

        [Test]
        public void AHunterPicksNewPreyUntilNoneIsLeft()
        {
            StartQuiet();
            Entity hunter = Place(Prefabs.YellowFighter, -40, 10, 0), first = Place(Prefabs.BlueFighter, 40, 10, 0), second = Place(Prefabs.BlueCarrier, 40, 10, 0);
            World.Add(hunter, new Hunting { Prey = first });
            World.Destroy(first);
            World.Tick();
            Assert.AreEqual(second, World.Read<Hunting>(hunter).Prey);

            World.Destroy(second);
            World.Tick();
            Assert.IsFalse(World.Has<Hunting>(hunter));
        }

        [Test]
        public void CarriersThatAreBeatenToAStackPickAnotherUntilNoneIsLeft()
        {
            StartQuiet();
            Entity near = Pile(1)[0], far = Pile(1, x: 8.5f)[0];
            for (int bee = 0; bee < 3; bee++)
            {
                World.Add(Place(Prefabs.YellowCarrier, 0.5f, 0.5f, 0.5f), new Fetching { Tile = Field.TileUnder(Where(near)) });
            }

            TickUntil(() => All<Fetching>().Length == 0);
            CollectionAssert.AreEquivalent(new[] { near, far }, All<Carrying>().Select(bee => World.Read<Carrying>(bee).Load));
        }
    }
}
