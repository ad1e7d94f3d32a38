using System;
using System.Linq;
using System.Text;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests.Navigation
{
    [TestFixture]
    public sealed partial class NavigationTests : WorldFixture
    {
        private static readonly Vec3[] Square = { new Vec3(0, 0, 0), new Vec3(0, 0, 30), new Vec3(30, 0, 30), new Vec3(30, 0, 0) };
        private static readonly int[] SquareIndices = { 0, 1, 2, 0, 2, 3 };
        private static readonly Vec3 West = new Vec3(5, 0, 5), East = new Vec3(25, 0, 5);

        /// <summary>Two floors, 10 wide, with a gap between them along X.</summary>
        private static readonly byte[] Banks = Encoding.UTF8.GetBytes("v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\nv 20 0 0\nv 20 0 10\nv 30 0 10\nv 30 0 0\nf 5 6 7 8");

        [Test]
        public void AMeshIsBakedSavedAndAsked()
        {
            using NavigationMesh baked = Swamp(), mesh = NavigationMesh.Load(baked.Save());
            var (paths, dry, random) = (new NavPaths(), new NavFilter { ExcludedAreas = 1 << 1 }, new RandomStream(1));
            Assert.AreEqual((1, 0.6f), (mesh.Info.Islands, mesh.Info.AgentRadius));
            Assert.AreEqual(1, mesh.Nearest(new Vec3(15, 1, 5)).Area);
            Assert.IsFalse(mesh.Nearest(new Vec3(90, 0, 5)).IsFound);
            Assert.AreEqual(0.2, mesh.Height(West)!.Value, 0.01);
            Assert.IsNull(mesh.Height(new Vec3(-1, 0, 5)));
            Assert.IsTrue(mesh.IsReachable(West, East));
            Assert.AreEqual(20, mesh.FindPath(West, East, paths).Length, 0.01);
            Assert.Greater(mesh.FindPath(West, East, paths, new NavFilter().SetCost(1, 20)).Length, 40);
            Assert.AreEqual(0.35, mesh.Raycast(West, East, dry).Fraction, 0.03);
            Assert.AreEqual(12, mesh.MoveAlong(West, East, dry).Position.X, 0.5);
            Assert.AreNotEqual(mesh.RandomPoint(ref random).Position, mesh.RandomPoint(ref random).Position);
            Assert.AreEqual(25, mesh.RandomPointNear(East, 1, ref random).Position.X, 1);
        }

        [Test]
        public void ABatchSaysOfEachPathWhetherItIsCompletePartialOrImpossible()
        {
            using NavigationMesh mesh = NavigationMesh.BakeObj(Banks);
            var paths = new NavPaths();
            NavTrip[] trips = { new NavTrip(West, East), new NavTrip(new Vec3(99, 0, 0), East), new NavTrip(East, new Vec3(22, 0, 2)) };
            mesh.FindPaths(trips, paths, new NavFilter { AcceptsPartial = true });
            Assert.AreEqual((PathStatus.Partial, PathStatus.Impossible, PathStatus.Complete), (paths[0].Status, paths[1].Status, paths[2].Status));
            Assert.AreEqual(22, paths[2].Corners[1].X, 0.01);
        }

        [Test]
        public void APathWithManyCornersGetsTheRoomThatItNeeds()
        {
            var settings = new BakeSettings { AgentRadius = 0, CellSize = 0.15f };
            settings.Volumes.AddRange(Enumerable.Range(1, 19).Select(wall => AreaVolume.Between(new Vec3(wall * 1.5f, -1, (wall % 2 * 4) - 1), new Vec3((wall * 1.5f) + 0.5f, 1, 27 + (wall % 2 * 4)), AreaVolume.Blocked)));
            using NavigationMesh mesh = NavigationMesh.Bake(Square, SquareIndices, settings);
            NavPath path = mesh.FindPath(new Vec3(0.5f, 0, 15), new Vec3(29.5f, 0, 15), new NavPaths());
            Assert.Greater(path.Corners.Length, 30);
            Assert.Greater(path.Length, 400);
        }

        [Test]
        public void BadInputIsRefusedByName()
        {
            Refused(ErrorKind.InvalidArgument, "CellSize", () => NavigationMesh.BakeObj(Banks, new BakeSettings { CellSize = 0 }));
            Refused(ErrorKind.InvalidArgument, "winding", () => NavigationMesh.Bake(Square, SquareIndices.Reverse().ToArray()));
            Refused(ErrorKind.Corrupt, "not a Tickstone navmesh", () => NavigationMesh.Load(Banks));
            using var progress = new BakeProgress();
            NavigationMesh mesh = NavigationMesh.BakeObj(Banks, progress: progress);
            Assert.AreEqual(1, progress.Fraction);
            progress.Cancel();
            Refused(ErrorKind.InvalidState, "cancelled", () => NavigationMesh.BakeObj(Banks, progress: progress));
            Refused(ErrorKind.InvalidArgument, "NaN", () => mesh.Nearest(new Vec3(float.NaN, 0, 0)));
            Refused(ErrorKind.BufferTooSmall, "room for 1", () => mesh.Nearest(Square, new NavPoint[1]));
            Assert.Throws<ArgumentOutOfRangeException>(() => new NavFilter().SetCost(32, 1));
            mesh.Dispose();
            Assert.Throws<ObjectDisposedException>(() => World.SetNavMesh(mesh));
        }

        [Test]
        public void AnAgentGoesRoundAnObstacleAndOverALinkAndARestoredOneToo()
        {
            World other = NewWorld();
            using (NavigationMesh mesh = NavigationMesh.BakeObj(Banks))
            {
                World.SetNavMesh(mesh);
                other.SetNavMesh(mesh);
            }

            World.Spawn(new Position(5, 1, 5), NavObstacle.Cylinder(1, 2));
            Entity link = World.Spawn(new NavLink(new Vec3(8.5f, 0, 5), new Vec3(21.5f, 0, 5))), agent = World.Spawn(new Position(2, 0, 5), new NavAgent(4));
            World.Get<NavAgent>(agent).MoveTo(East);
            World.Tick(5);
            Assert.Greater(World.NavCorners(agent, new Vec3[48]), 2);
            CollectionAssert.Contains(World.NavMesh!.FindPath(new Vec3(2, 0, 5), East, new NavPaths()).Links.ToArray(), link);
            other.Restore(World.Save());
            foreach (World world in new[] { World, other })
            {
                world.Tick(480);
                NavEvent[] events = world.NavEvents.ToArray();
                CollectionAssert.AreEqual(new[] { NavEventKind.LinkStarted, NavEventKind.LinkEnded, NavEventKind.Arrived }, events.Select(each => each.Kind));
                Assert.AreEqual((agent, link, NavStatus.Arrived), (events[0].Agent, events[0].Link, world.Read<NavAgent>(agent).Status));
            }

            Assert.AreEqual(World.Hash(), other.Hash());
            NavigationMesh kept = other.NavMesh!;
            other.Dispose();
            Assert.Throws<ObjectDisposedException>(() => kept.Nearest(West));
        }

        [Test]
        public void AWorldsStaticCollidersAreBakedAndTheResultIsDrawn()
        {
            World.Spawn(new Position(15, -0.5f, 5), new PhysicsCollider(CollisionShape.Box(30, 1, 20)));
            World.Spawn(new Position(15, 0.8f, 5), new PhysicsCollider(CollisionShape.Box(1, 1.6f, 8)));
            (Vec3[] vertices, int[] indices) = World.Physics.StaticTriangles();
            using NavigationMesh mesh = NavigationMesh.Bake(vertices, indices);
            World.SetNavMesh(mesh);
            Entity agent = World.Spawn(new Position(West), new NavAgent(4));
            World.Get<NavAgent>(agent).MoveTo(East);
            World.Tick();
            Assert.AreEqual(22.5, mesh.FindPath(West, East, new NavPaths()).Length, 1);
            Assert.AreEqual(World.NavCorners(agent, new Vec3[48]) - 1, World.DebugLines(DebugLayers.NavPaths).Length);
            Assert.AreEqual(9, World.DebugLines(DebugLayers.NavAgents).Length);
            Assert.Greater(World.DebugLines(DebugLayers.NavMesh).Length, World.DebugLines(DebugLayers.NavMesh, West, 5).Length);
        }

        [Test]
        public void AParallelSystemAsksTheMeshAndNothingMakesGarbage()
        {
            using NavigationMesh mesh = Swamp();
            World world = NewWorld(threads: 2);
            world.SetNavMesh(mesh);
            world.AddSystem(new Wander(world.NavMesh!));
            var (settings, random, paths, arrivals) = (default(NavSettings), new RandomStream(1), new NavPaths(), 0);
            settings.AreaCosts.Add(new NavAreaCost(1, 3));
            world.SetSingleton(settings);
            for (int agent = 0; agent < 130; agent++)
            {
                world.Spawn(new Position(mesh.RandomPoint(ref random).Position), new NavAgent(3) { StoppingDistance = 0.5f });
            }

            world.Tick(120);
            Assert.AreEqual(130, world.NavStats.Agents);
            Assert.Greater(world.NavEvents.Length, 50);
            Assert.AreEqual(0, Garbage(() =>
            {
                world.Tick(20);
                arrivals = world.NavEvents.Length;
                _ = (mesh.FindPath(West, East, paths).Length, mesh.Raycast(West, East), mesh.Height(West));
            }));
            Assert.Greater(arrivals, 0);
        }

        private static NavigationMesh Swamp() =>
            NavigationMesh.Bake(Square, SquareIndices, new BakeSettings { Volumes = { AreaVolume.Between(new Vec3(12, -1, -1), new Vec3(18, 1, 22), 1) } });

        [EcsSystem(Phase.FixedUpdate, Parallel = true, BatchRows = 64, Manual = true)]
        internal sealed partial class Wander
        {
            private readonly NavigationMesh mesh;

            public Wander(NavigationMesh mesh) => this.mesh = mesh;

            private void Each(in Position position, ref NavAgent agent, ref RandomStream random)
            {
                if (agent.Status is NavStatus.Idle or NavStatus.Arrived)
                {
                    agent.MoveTo(mesh.RandomPointNear(position.Value, 4, ref random).Position);
                }
            }
        }
    }
}
