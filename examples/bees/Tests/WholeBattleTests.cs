using System;
using System.Linq;
using System.Numerics;
using Bees.Bench;
using Bees.Bench.Objects;
using NUnit.Framework;
using Tickstone;

namespace Bees.Tests
{
    public sealed class WholeBattleTests : BattleFixture
    {
        // Large enough that the systems are split into several batches.
        private static readonly Settings Skirmish = new Settings(bees: 5000, resources: 500);

        [Test]
        public void TheHashAfter600TicksIsTheSameOnOneThreadAndOnFour()
        {
            static ulong HashAfterBattle(ulong seed, int threads)
            {
                using var battle = new EcsBattle(Skirmish, seed, threads);
                battle.World.Tick(600);
                Assert.IsTrue(battle.Count().Tally is { Kills: > 100, Deliveries: > 100 });
                return battle.World.Hash();
            }

            ulong alone = HashAfterBattle(seed: 1, threads: 1);
            Assert.AreEqual(alone, HashAfterBattle(seed: 1, threads: 4));
            Assert.AreNotEqual(alone, HashAfterBattle(seed: 2, threads: 1));
        }

        [Test]
        public void ASavedBattleGoesOnTheSameWay()
        {
            Start(bees: 1000, resources: 200);
            World.Tick(400);
            byte[] save = World.Save();
            World.Tick(100);
            ulong expected = World.Hash();

            using var fresh = new World(new WorldOptions { Threads = 1 });
            foreach (World world in new[] { fresh, World })
            {
                world.Restore(save);
                world.Tick(100);
                Assert.AreEqual(expected, world.Hash());
            }
        }

        [TestCase(1)]
        [TestCase(4)]
        public void ATickMakesNoGarbageOnceWarm(int threads)
        {
            using var battle = new EcsBattle(Skirmish, seed: 0, threads);
            long GarbageOf(int ticks)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int tick = 0; tick < ticks; tick++)
                {
                    battle.Tick();
                }

                return GC.GetAllocatedBytesForCurrentThread() - before;
            }

            // The instance buffers grow until the first wave of births has been killed off.
            GarbageOf(900);
            Assert.AreEqual(0, GarbageOf(150));
        }

        [Test]
        public void TheBenchmarksObjectsFightTheSameBattle()
        {
            using var ecs = new EcsBattle(Skirmish, seed: 0, threads: 1);
            var objects = new ObjectBattle(Skirmish, seed: 0);
            for (int tick = 0; tick < 900; tick++)
            {
                ecs.Tick();
                objects.Tick();
            }

            (Headcount ours, Headcount theirs) = (ecs.Count(), objects.Count());
            Assert.AreEqual(Skirmish.Bees, ours.Bees, Skirmish.Bees * 0.1);
            Assert.AreEqual(ours.Bees, theirs.Bees, ours.Bees * 0.05);
            Assert.AreEqual(ours.Tally.Kills, theirs.Tally.Kills, ours.Tally.Kills * 0.1);
            Assert.AreEqual(ours.Tally.Deliveries, theirs.Tally.Deliveries, ours.Tally.Deliveries * 0.1);
            Assert.AreEqual(ours.Particles, theirs.Particles, ours.Particles * 0.2);
        }

        [Test]
        public void EveryResourceIsInOneStateAndEverythingIsDrawnWhereItIs()
        {
            Start(bees: 2000, resources: 400);
            World.Tick(400);
            CollectionAssert.AreEquivalent(All<Resource>(), All<Falling>().Concat(All<Stacked>()).Concat(All<Carried>()));
            CollectionAssert.AreEquivalent(All<Stacked>(), All<Tile>().SelectMany(tile => World.Buffer<Layer>(tile)).Select(layer => layer.Resource));
            CollectionAssert.AreEquivalent(All<Carried>(), All<Carrying>().Select(bee => World.Read<Carrying>(bee).Load));
            Assert.IsTrue(All<Team>().All(bee => IsInField(Where(bee))));

            AssertDrawn(All<Team>(), World.GetSystem<DrawBees>());
            AssertDrawn(All<Resource>(), World.GetSystem<DrawResources>());
            AssertDrawn(All<Blood>(), World.GetSystem<DrawBlood>());
            AssertDrawn(All<Debris>(), World.GetSystem<DrawDebris>());
        }

        [TestCase(0f, 0f, 0f)]
        [TestCase(0f, -9f, 0f)]
        [TestCase(3f, 4f, -12f)]
        public void AnInstanceFacesItsHeadingEvenIfThatIsVerticalOrZero(float x, float y, float z)
        {
            var heading = new Vec3(x, y, z);
            var instances = new InstanceBuffer();
            instances.Resize(1);
            instances.SetFacing(0, Vec3.Zero, heading, new Vec3(1, 2, 3), Palette.Blue);
            Assert.AreEqual(6, instances.Matrices[0].GetDeterminant(), 1e-4);
            Assert.AreEqual(3 * heading.Length, Vec3.Dot(heading, Vector3.Transform(Vector3.UnitZ, instances.Matrices[0])), 1e-4);
        }

        private void AssertDrawn(Entity[] entities, DrawSystem system)
        {
            Assert.IsNotEmpty(entities);
            CollectionAssert.AreEqual(entities.Select(Where), system.Instances.Matrices.ToArray().Select(matrix => (Vec3)matrix.Translation));
        }
    }
}
