#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A world's queries, pushes, events, stored shapes and collision levels. The rest of physics is components.</summary>
    public sealed unsafe class WorldPhysics
    {
        private readonly World world;
        private PhysicsEvent[] events = Array.Empty<PhysicsEvent>();
        private Entity[] overlaps = Array.Empty<Entity>();

        internal WorldPhysics(World world) => this.world = world;

        /// <summary>
        /// What began or ceased to touch: in <see cref="Phase.FixedUpdate"/> during the tick before, and elsewhere during the frame.
        /// So a system of either phase sees each event once. A client has none.
        /// </summary>
        public ReadOnlySpan<PhysicsEvent> Events
        {
            get
            {
                TksPhysicsEvent* first;
                nuint count;
                Errors.Check(Native.tks_physics_events(world.Handle, &first, &count));
                return Raw.Keep(first, count, ref events);
            }
        }

        /// <summary>Finds the first collider on a ray.</summary>
        public bool Raycast(RayCast ray, out PhysicsHit hit, PhysicsFilter filter = default)
        {
            PhysicsHit found;
            Raycast(new ReadOnlySpan<RayCast>(&ray, 1), new Span<PhysicsHit>(&found, 1), filter);
            return (hit = found).IsHit;
        }

        /// <summary>Sets one hit for each ray, in one native call.</summary>
        public void Raycast(ReadOnlySpan<RayCast> rays, Span<PhysicsHit> hits, PhysicsFilter filter = default)
        {
            TksPhysicsFilter native = filter.ToNative();
            fixed (RayCast* first = rays)
            fixed (PhysicsHit* results = hits)
            {
                Errors.Check(Native.tks_physics_raycast(world.Handle, (TksRayCast*)first, Count(rays.Length, hits.Length), &native, (TksPhysicsHit*)results));
            }
        }

        /// <summary>Finds the first collider that a moving shape touches.</summary>
        public bool Sweep(ShapeCast cast, out PhysicsHit hit, PhysicsFilter filter = default)
        {
            PhysicsHit found;
            Sweep(new ReadOnlySpan<ShapeCast>(&cast, 1), new Span<PhysicsHit>(&found, 1), filter);
            return (hit = found).IsHit;
        }

        /// <summary>Sets one hit for each moving shape, in one native call.</summary>
        public void Sweep(ReadOnlySpan<ShapeCast> casts, Span<PhysicsHit> hits, PhysicsFilter filter = default)
        {
            TksPhysicsFilter native = filter.ToNative();
            fixed (ShapeCast* first = casts)
            fixed (PhysicsHit* results = hits)
            {
                Errors.Check(Native.tks_physics_sweep(world.Handle, (TksShapeCast*)first, Count(casts.Length, hits.Length), &native, (TksPhysicsHit*)results));
            }
        }

        /// <summary>The colliders that a shape touches, in order of entity. The next overlap overwrites them.</summary>
        public ReadOnlySpan<Entity> Overlap(ShapeCast cast, PhysicsFilter filter = default)
        {
            int count;
            return Overlap(new ReadOnlySpan<ShapeCast>(&cast, 1), new Span<int>(&count, 1), filter);
        }

        /// <summary>The same for each shape in turn. <paramref name="counts"/> receives how many of the colliders each has found.</summary>
        public ReadOnlySpan<Entity> Overlap(ReadOnlySpan<ShapeCast> casts, Span<int> counts, PhysicsFilter filter = default)
        {
            TksPhysicsFilter native = filter.ToNative();
            ulong* found;
            fixed (ShapeCast* first = casts)
            fixed (int* results = counts)
            {
                Errors.Check(Native.tks_physics_overlap(world.Handle, (TksShapeCast*)first, Count(casts.Length, counts.Length), &native, (uint*)results, &found));
            }

            nuint total = 0;
            foreach (int count in counts.Slice(0, casts.Length))
            {
                total += (nuint)count;
            }

            return Raw.Keep(found, total, ref overlaps);
        }

        /// <summary>
        /// Changes the momentum of a dynamic body, or of the one that a collider belongs to, in the next step. It does nothing to other
        /// colliders and bodies, or on a client. The point is in world space, and by default the centre of mass.
        /// </summary>
        public void AddImpulse(Entity body, Vec3 impulse, Vec3? point = null) => Push(body, Native.TKS_PUSH_IMPULSE, impulse, point);

        /// <summary>Like <see cref="AddImpulse"/>, with a force that acts for one tick.</summary>
        public void AddForce(Entity body, Vec3 force, Vec3? point = null) => Push(body, Native.TKS_PUSH_FORCE, force, point);

        /// <summary>Like <see cref="AddImpulse"/>, for angular momentum.</summary>
        public void AddAngularImpulse(Entity body, Vec3 impulse) => Push(body, Native.TKS_PUSH_ANGULAR_IMPULSE, impulse, null);

        /// <summary>Like <see cref="AddImpulse"/>, with a torque that acts for one tick.</summary>
        public void AddTorque(Entity body, Vec3 torque) => Push(body, Native.TKS_PUSH_TORQUE, torque, null);

        /// <summary>Whether the entity is a body that has come to rest, and so costs nothing. A client knows of none.</summary>
        public bool IsAsleep(Entity body)
        {
            byte isAsleep;
            Errors.Check(Native.tks_physics_is_asleep(world.Handle, body.Bits, &isAsleep));
            return isAsleep != 0;
        }

        /// <summary>Throws, with the reason, if physics skips one of the entity's components.</summary>
        public void Validate(Entity entity) => Errors.Check(Native.tks_physics_validate(world.Handle, entity.Bits));

        /// <summary>
        /// Stores the convex hull of 4 to 65,536 points that are not all in one plane. A stored shape is named by its contents, so adding
        /// it again, or to another world, gives the same value.
        /// </summary>
        public CollisionShape AddHull(ReadOnlySpan<Vec3> points)
        {
            CollisionShape shape;
            fixed (Vec3* first = points)
            {
                Errors.Check(Native.tks_shape_add_hull(world.Handle, (TksVec3*)first, (nuint)points.Length, (TksCollisionShape*)&shape));
            }

            return shape;
        }

        /// <summary>Stores a mesh, with three indices for each triangle. It is solid from both sides, and has no inside.</summary>
        public CollisionShape AddMesh(ReadOnlySpan<Vec3> vertices, ReadOnlySpan<int> indices)
        {
            CollisionShape shape;
            fixed (Vec3* points = vertices)
            fixed (int* corners = indices)
            {
                Errors.Check(Native.tks_shape_add_mesh(world.Handle, (TksVec3*)points, (nuint)vertices.Length, (uint*)corners, (nuint)indices.Length, (TksCollisionShape*)&shape));
            }

            return shape;
        }

        /// <summary>Stores a terrain, whose first height is at the origin, and which extends along +X and +Z.</summary>
        /// <param name="heights">One row for each Z.</param>
        /// <param name="columns">How many heights there are along X: from 2 to 8,193, as along Z.</param>
        /// <param name="spacing">The distance between two heights along X and along Z.</param>
        /// <param name="holes">Nothing, or whether each cell between the heights is cut out, in their order.</param>
        public CollisionShape AddHeightField(ReadOnlySpan<float> heights, int columns, Vec2 spacing, ReadOnlySpan<bool> holes = default)
        {
            CollisionShape shape;
            fixed (float* samples = heights)
            fixed (bool* cells = holes)
            {
                var desc = new TksHeightFieldDesc
                {
                    size = (uint)sizeof(TksHeightFieldDesc),
                    columns = (uint)Math.Max(columns, 0),
                    spacing_x = spacing.X,
                    spacing_z = spacing.Y,
                    heights = samples,
                    height_count = (nuint)heights.Length,
                    holes = (byte*)cells,
                    hole_count = (nuint)holes.Length,
                };
                Errors.Check(Native.tks_shape_add_height_field(world.Handle, &desc, (TksCollisionShape*)&shape));
            }

            return shape;
        }

        /// <summary>Stores up to 4,096 parts as one shape.</summary>
        public CollisionShape AddCompound(ReadOnlySpan<CompoundPart> parts)
        {
            CollisionShape shape;
            fixed (CompoundPart* first = parts)
            {
                Errors.Check(Native.tks_shape_add_compound(world.Handle, (TksCompoundPart*)first, (nuint)parts.Length, (TksCollisionShape*)&shape));
            }

            return shape;
        }

        /// <summary>Frees a stored shape. Colliders that still have it are skipped until it is added again.</summary>
        public void RemoveShape(CollisionShape shape) => Errors.Check(Native.tks_shape_remove(world.Handle, (TksCollisionShape*)&shape));

        /// <summary>A level file of every static collider and trigger, with the stored shapes that they use.</summary>
        public byte[] SaveCollisionLevel()
        {
            void* file;
            nuint size;
            Errors.Check(Native.tks_collision_level_save(world.Handle, &file, &size));
            return new ReadOnlySpan<byte>(file, checked((int)size)).ToArray();
        }

        /// <summary>Spawns a level file's colliders as the children of a new entity, and returns that. Move it to place the level, and destroy it to unload.</summary>
        public Entity LoadCollisionLevel(ReadOnlySpan<byte> file)
        {
            ulong root;
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_collision_level_load(world.Handle, first, (nuint)file.Length, &root));
            }

            return Entity.FromBits(root);
        }

        /// <summary>The surfaces of the solid static colliders on some layers, with three indices for each triangle. Zero means all layers.</summary>
        public (Vec3[] Vertices, int[] Indices) StaticTriangles(uint layers = 0)
        {
            TksVec3* vertices;
            uint* indices;
            nuint vertexCount, indexCount;
            Errors.Check(Native.tks_static_triangles(world.Handle, layers, &vertices, &vertexCount, &indices, &indexCount));
            return (new ReadOnlySpan<Vec3>(vertices, (int)vertexCount).ToArray(), new ReadOnlySpan<int>(indices, (int)indexCount).ToArray());
        }

        private static nuint Count(int queries, int results) => queries <= results
            ? (nuint)queries
            : throw new TickstoneException(ErrorKind.InvalidArgument, $"There are {queries} queries, but room for {results} results.");

        private void Push(Entity body, uint kind, Vec3 amount, Vec3? point)
        {
            Vec3 at = point.GetValueOrDefault();
            Errors.Check(Native.tks_physics_push(world.Handle, body.Bits, kind, (TksVec3*)&amount, point.HasValue ? (TksVec3*)&at : null));
        }
    }
}
