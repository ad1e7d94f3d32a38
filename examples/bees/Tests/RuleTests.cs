using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using NUnit.Framework;
using Tickstone;

namespace Bees.Tests
{
    /// <summary>The eight rules, in their order.</summary>
    public sealed class RuleTests : BattleFixture
    {
        [Test]
        public void ResourcesAppearInTheMiddleAndTeamsStartAtTheirBases()
        {
            Start(bees: 202, resources: 50);
            Assert.AreEqual(new Vec3(100, 20, 30), Field.Max - Field.Min);
            Assert.AreEqual(101, BeesOf(Side.Yellow).Count(bee => Where(bee).X is >= -50 and <= -40));
            Assert.AreEqual(101, BeesOf(Side.Blue).Count(bee => Where(bee).X is >= 40 and <= 50));
            Assert.AreEqual(4, All<Team>().Select(bee => (World.Read<Team>(bee).Side, World.Read<Role>(bee).Diligence)).Distinct().Count());

            World.SetSystemEnabled<Decide>(false);
            World.Tick(120);
            Assert.AreEqual(50, All<Resource>().Length);
            Assert.IsTrue(All<Resource>().All(resource => Math.Abs(Where(resource).X) <= 10 && IsInField(Where(resource))));
        }

        [Test]
        public void ResourcesThatLandOnOneTileStack()
        {
            StartQuiet();
            Entity[] together = { Place(Prefabs.Resource, 3.1f, 2, 4.9f), Place(Prefabs.Resource, 3.9f, 2, 4.1f) };
            Entity later = Place(Prefabs.Resource, 3.5f, 9, 4.5f), beside = Place(Prefabs.Resource, 4.1f, 9, 4.5f);
            TickUntil(() => All<Falling>().Length == 0);

            Entity[] stack = together.Append(later).ToArray();
            float thickness = World.ReadSingleton<Settings>().Thickness;
            CollectionAssert.AreEqual(stack, StackUnder(Where(later)));
            CollectionAssert.AreEqual(Enumerable.Range(0, 3).Select(level => new Vec3(3.5f, (level + 0.5f) * thickness, 4.5f)), stack.Select(Where));
            Assert.AreEqual(new Vec3(4.5f, thickness / 2, 4.5f), Where(beside));
            Assert.AreEqual(4, All<Stacked>().Length);
        }

        [TestCase(Side.Yellow)]
        [TestCase(Side.Blue)]
        public void ACarrierTakesTheTopResourceAndDropsItAtItsBase(Side side)
        {
            Start();
            Entity[] pile = Pile(3);
            Entity bee = Place(Prefabs.Bee(side, isCarrier: true), 0, 10, 0), top = pile[2];
            TickUntil(() => World.Has<Carrying>(bee));
            Assert.AreEqual(top, World.Read<Carrying>(bee).Load);
            CollectionAssert.AreEqual(pile.Take(2), StackUnder(Where(pile[0])));
            CollectionAssert.AreEqual(pile.Take(2), All<Stacked>());

            World.Tick(30);
            Assert.Less(Vec3.Distance(Where(bee), Where(top)), 0.5f);
            TickUntil(() => !World.Has<Carrying>(bee));
            Assert.IsTrue(World.Has<Falling>(top) && !World.Has<Carried>(top));
            Assert.IsTrue(Field.IsInBase(Where(top), out Side owner) && owner == side);
        }

        [TestCase(Side.Yellow, -45f)]
        [TestCase(Side.Blue, 45f)]
        public void AResourceOnABasesFloorBurstsIntoBeesOfThatTeam(Side side, float x)
        {
            StartQuiet();
            Entity resource = Place(Prefabs.Resource, x, 5, 0);
            TickUntil(() => All<Team>().Length > 0);
            Assert.IsFalse(World.IsAlive(resource));
            Assert.AreEqual((Spawning.BeesPerResource, Spawning.BeesPerResource), (BeesOf(side).Length, All<Team>().Length));
            Assert.IsTrue(BeesOf(side).All(bee => Vec3.Distance(Where(bee), new Vec3(x, 0, 0)) < 1));
            Assert.AreEqual(1, Tally.Deliveries);
        }

        [Test]
        public void BeesThatCarryNothingAttackAndKillEnemies()
        {
            Start(bees: 400, resources: 200);
            bool hasCarrierHunted = false;
            TickUntil(() =>
            {
                Assert.AreEqual(0, World.Query().With<Hunting>().With<Carrying>().Count);
                foreach (Entity hunter in All<Hunting>())
                {
                    hasCarrierHunted |= World.Read<Role>(hunter).Diligence > 0;
                    Assert.IsFalse(World.TryGet(World.Read<Hunting>(hunter).Prey, out Team prey) && prey.Side == World.Read<Team>(hunter).Side);
                }

                return hasCarrierHunted && Tally.Kills >= 50 && Tally.Deliveries > 0;
            });
            Assert.AreEqual(400 - Tally.Kills + (Tally.Deliveries * Spawning.BeesPerResource), All<Team>().Length);
        }

        [Test]
        public void OfTwoThatAttackEachOtherExactlyOneDies()
        {
            var winners = new HashSet<Side>();
            StartQuiet();
            for (int duel = 1; duel <= 20; duel++)
            {
                Entity yellow = Place(Prefabs.YellowFighter, 0, 10, 0), blue = Place(Prefabs.BlueFighter, 0.1f, 10, 0);
                World.Add(yellow, new Hunting { Prey = blue });
                World.Add(blue, new Hunting { Prey = yellow });
                World.Tick();

                Entity winner = All<Team>().Single();
                Assert.AreEqual(duel, Tally.Kills);
                Assert.IsFalse(World.Has<Hunting>(winner));
                winners.Add(World.Read<Team>(winner).Side);
                World.Destroy(winner);
            }

            Assert.AreEqual(2, winners.Count, "One team won every duel.");
        }

        [Test]
        public void AKilledBeeThrowsDebrisAndBloodAndDropsItsLoad()
        {
            StartQuiet();
            Entity load = Pile(1)[0], victim = Place(Prefabs.BlueCarrier, 0, 1, 0);
            World.Add(victim, new Fetching { Tile = Field.TileUnder(Where(load)) });
            TickUntil(() => Where(load).X > 15);

            Vec3 scene = Where(victim);
            World.Add(Place(Prefabs.YellowFighter, scene.X, scene.Y, scene.Z), new Hunting { Prey = victim });
            World.Add(Place(Prefabs.YellowFighter, scene.X, scene.Y, scene.Z), new Hunting { Prey = victim });
            World.Tick();
            Assert.IsFalse(World.IsAlive(victim));
            Assert.AreEqual((Spawning.BloodPerKill, Spawning.DebrisPerKill), (All<Blood>().Length, All<Debris>().Length), "Two stings make one corpse.");
            Assert.IsTrue(All<Blood>().Concat(All<Debris>()).All(it => Vec3.Distance(Where(it), scene) < 1 && World.Read<Velocity>(it).Value.Length > 0));
            Assert.IsTrue(World.Has<Falling>(load) && !World.Has<Carried>(load));

            TickUntil(() => World.Has<Stacked>(load) && All<Debris>().Length == 0);
            CollectionAssert.AreEqual(new[] { load }, StackUnder(Where(load)));
        }

        [TestCase(0f, 0f)]
        [TestCase(0f, 90f)]
        [TestCase(90f, 0f)]
        public void BloodOnASurfaceShrinksUntilItIsGone(float forward, float up)
        {
            StartQuiet();
            Entity drop = Place(Prefabs.Blood, 0, 10, 0);
            World.Set(drop, new Blood { Size = 0.2f });
            World.Set(drop, new Velocity(0, up, forward));
            TickUntil(() => !World.Has<Airborne>(drop));
            Vec3 stain = Where(drop);
            Assert.IsTrue(forward > 0 ? stain.Z == 15 : stain.Y == (up > 0 ? 20 : 0));
            Assert.AreEqual(0.2f, World.Read<Blood>(drop).Size, 0.005f, "It shrank in the air.");

            for (float size = 1; World.TryGet(drop, out Blood blood); size = blood.Size, World.Tick())
            {
                Assert.IsTrue(blood.Size > 0 && blood.Size < size);
                Assert.AreEqual(stain, Where(drop));
            }
        }

        [Test]
        public void ABeesDisplayedScaleOscillatesOnAllThreeAxes()
        {
            Start(bees: 1);
            var scales = new List<float[]>();
            for (int tick = 0; tick < 60; tick++)
            {
                World.Tick();
                Matrix4x4.Decompose(World.GetSystem<DrawBees>().Instances.Matrices[0], out Vector3 scale, out _, out _);
                scales.Add(new[] { scale.X, scale.Y, scale.Z });
            }

            int PeaksOf(int axis)
            {
                float[] wave = scales.Select(scale => scale[axis]).ToArray();
                Assert.Greater(wave.Max() / wave.Min(), 1.5f);
                return Enumerable.Range(0, 60).Count(tick => wave[tick] > wave[(tick + 59) % 60] && wave[tick] >= wave[(tick + 1) % 60]);
            }

            Assert.AreEqual((2, 3, 5), (PeaksOf(0), PeaksOf(1), PeaksOf(2)));
        }
    }
}
