using System;
using System.Linq;
using NUnit.Framework;
using Tickstone.Hosting;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests
{
    public sealed class PhysicsTests : WorldFixture
    {
        private static readonly Vec3[] Square = { new Vec3(-9, 0, -9), new Vec3(9, 0, -9), new Vec3(9, 0, 9), new Vec3(-9, 0, 9) };
        private static readonly int[] Halves = { 0, 2, 1, 0, 3, 2 };

        [Test]
        public void ACharacterWalksOverALoadedLevelIntoATrigger()
        {
            World editor = NewWorld();
            editor.Spawn(new PhysicsCollider(editor.Physics.AddMesh(Square, Halves)));
            editor.Spawn(new Position(3, 0, 0), new PhysicsCollider(CollisionShape.Sphere(1)) { IsTrigger = true });
            Entity level = World.Physics.LoadCollisionLevel(editor.Physics.SaveCollisionLevel());
            Entity hero = World.Spawn(new Position(0, 1, 0), new PhysicsCollider(CollisionShape.Capsule(0.5f, 2)), new CharacterMotor());
            int entered = 0;
            for (int tick = 0; tick < 60; tick++)
            {
                World.Get<CharacterMotor>(hero).Walk = new Vec3(3, 0, 0);
                World.Tick();
                entered += World.Physics.Events.ToArray().Count(each => each.Kind == PhysicsEventKind.TriggerEnter && each.Second == hero);
            }

            Assert.AreEqual(1, entered);
            Assert.AreEqual(0, Vec3.Distance(new Vec3(3, 1.01f, 0), World.Read<Position>(hero).Value), 0.01);
            Assert.AreEqual(level, World.Read<Parent>(World.Read<CharacterMotor>(hero).Ground).Value);
            Assert.AreEqual(6, World.Physics.StaticTriangles().Indices.Length);
            Assert.AreEqual(0xFFD24AFF, World.DebugLines(DebugLayers.Colliders, new Vec3(3.9f, 0.9f, 0), 0.05f)[0].Color);
        }

        [Test]
        public void PushesJointsAndSettingsReachTheSolver()
        {
            World.SetSingleton(new PhysicsSettings { Gravity = Vec3.Zero });
            var slider = new PhysicsJoint { Kind = JointKind.Slider, Axis = Vec3.Forward };
            Entity body = World.Spawn(new PhysicsCollider(CollisionShape.Box(1, 1, 1)), new PhysicsBody { Mass = 2 }, slider);
            World.Physics.AddImpulse(body, new Vec3(4, 0, 4));
            World.Physics.AddForce(body, new Vec3(0, 0, 120));
            World.Tick(10);
            Assert.AreEqual(0, Vec3.Distance(new Vec3(0, 0, 3), World.Read<Velocity>(body).Value), 0.01);
            Assert.IsFalse(World.Physics.IsAsleep(body));
        }

        [Test]
        public void QueriesSeeStoredShapesAndPastHitboxesWithoutGarbage()
        {
            WorldPhysics physics = World.Physics;
            Entity terrain = World.Spawn(new PhysicsCollider(physics.AddHeightField(new float[6], 3, new Vec2(10, 10), new[] { false, true })));
            CollisionShape peak = physics.AddHull(Square.Select(corner => corner / 9).Append(Vec3.Up).ToArray());
            Entity runner = World.Spawn(new Position(2, 0, 3), new PhysicsCollider(physics.AddCompound(new[] { new CompoundPart(peak, Vec3.Up) })), new Hitbox());
            World.Tick();
            World.Set(runner, new Position(8, 0, 3));
            World.Tick();

            RayCast[] rays = new[] { 5f, 8f, 15f }.Select(x => new RayCast(new Vec3(x, 9, 3), -Vec3.Up)).ToArray();
            var hits = new PhysicsHit[3];
            var past = new PhysicsFilter { Moment = new TickPoint(1, 0.5f) };
            physics.Raycast(rays, hits, past);
            Assert.AreEqual(new[] { runner, terrain, Entity.Null }, hits.Select(each => each.Entity).ToArray());
            Assert.AreEqual(7, hits[0].Distance, 1e-3);
            Assert.IsTrue(physics.Sweep(new ShapeCast(CollisionShape.Sphere(1), rays[1]), out PhysicsHit hit));
            Assert.AreEqual(6, hit.Distance, 1e-3);
            ShapeCast[] shapes = new[] { 0.5f, 3f }.Select(radius => new ShapeCast(CollisionShape.Sphere(radius), new Vec3(8, 2, 3))).ToArray();
            int[] counts = new int[2];
            Assert.AreEqual(new[] { runner, terrain, runner }, physics.Overlap(shapes, counts).ToArray());
            Assert.AreEqual(new[] { 1, 2 }, counts);
            Assert.AreEqual(0, Garbage(() => _ = physics.Raycast(rays[0], out _, past) && physics.Overlap(shapes[1]).Length > physics.Events.Length));
        }

        [Test]
        public void AnEnginesScaledCollidersKeepTheirExtents()
        {
            var scale = new Vec3(-3, 1, 2);
            Assert.AreEqual(new Vec3(3, 0.001f, 2), ScaledShapes.Box(new Vec3(1, 0, 1), scale).Size);
            Assert.AreEqual(1.5f, ScaledShapes.Sphere(0.5f, scale).Size.X);
            foreach ((int axis, Vec3 along, float reach) in new[] { (0, Vec3.Right, 3f), (1, Vec3.Up, 1.5f), (2, Vec3.Forward, 2f) })
            {
                (CollisionShape shape, Quat turn) = ScaledShapes.Capsule(0.5f, 2, axis, scale);
                Entity capsule = World.Spawn(new Rotation(turn), new PhysicsCollider(shape));
                World.Physics.Raycast(new RayCast(along * 10, -along), out PhysicsHit hit);
                Assert.AreEqual(10 - reach, hit.Distance, 1e-3);
                World.Destroy(capsule);
            }

            (Vec3[] vertices, int[] indices) = (Square.ToArray(), Halves.ToArray());
            ScaledShapes.Scale(vertices, indices, scale);
            Assert.Greater(Vec3.Cross(vertices[indices[1]] - vertices[indices[0]], vertices[indices[2]] - vertices[indices[0]]).Y, 0);
        }

        [Test]
        public void BadInputIsRefusedByName()
        {
            Refused(ErrorKind.InvalidArgument, "NaN", () => World.Physics.Raycast(new RayCast(Vec3.One * float.NaN, Vec3.Up), out _));
            Refused(ErrorKind.InvalidArgument, "room for 0", () => World.Physics.Raycast(new RayCast[1], Span<PhysicsHit>.Empty));
            Refused(ErrorKind.InvalidArgument, "3 vertices", () => World.Physics.AddMesh(Square.AsSpan(1), Halves));
            Refused(ErrorKind.InvalidArgument, "radius is -1", () => World.Physics.Validate(World.Spawn(new PhysicsCollider(CollisionShape.Sphere(-1)))));
            Refused(ErrorKind.Corrupt, "not a Tickstone collision level", () => World.Physics.LoadCollisionLevel(World.Save()));
        }
    }
}
