#nullable enable
using System.Linq;
using Tickstone.Engine;
using Tickstone.Hosting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.EditorTools
{
    /// <summary>Turns the colliders and terrains of a scene into static Tickstone colliders.</summary>
    internal static class SceneColliders
    {
        /// <summary>A world with nothing but those. It leaves out what is disabled, has a Rigidbody, or is part of an entity.</summary>
        public static World ToWorld(Scene scene)
        {
            var world = new World(new WorldOptions { Threads = 1, Systems = _ => false, Components = _ => false });
            foreach (Collider collider in scene.GetRootGameObjects().SelectMany(root => root.GetComponentsInChildren<Collider>(false)))
            {
                if (!collider.enabled || collider.GetComponentInParent<Rigidbody>() != null || collider.GetComponentInParent<EntityAuthoring>() != null)
                {
                    continue;
                }

                try
                {
                    Add(world, collider);
                }
                catch (TickstoneException error)
                {
                    Debug.LogWarning($"Tickstone: the collider of '{collider.name}' is left out. {error.Message}", collider);
                }
            }

            return world;
        }

        private static void Add(World world, Collider collider)
        {
            Transform transform = collider.transform;
            (Vec3 scale, Quat rotation, Vector3 position) = (transform.lossyScale.ToTickstone(), transform.rotation.ToTickstone(), transform.position);
            CollisionShape shape;
            switch (collider)
            {
                case BoxCollider box:
                    (shape, position) = (ScaledShapes.Box(box.size.ToTickstone(), scale), transform.TransformPoint(box.center));
                    break;
                case SphereCollider sphere:
                    (shape, position) = (ScaledShapes.Sphere(sphere.radius, scale), transform.TransformPoint(sphere.center));
                    break;
                case CapsuleCollider capsule:
                    (CollisionShape upright, Quat turn) = ScaledShapes.Capsule(capsule.radius, capsule.height, capsule.direction, scale);
                    (shape, rotation, position) = (upright, rotation * turn, transform.TransformPoint(capsule.center));
                    break;
                case MeshCollider mesh when mesh.sharedMesh != null:
                    (Vec3[] vertices, int[] indices) = (mesh.sharedMesh.vertices.Select(vertex => vertex.ToTickstone()).ToArray(), mesh.sharedMesh.triangles);
                    ScaledShapes.Scale(vertices, indices, scale);
                    shape = mesh.convex ? world.Physics.AddHull(vertices) : world.Physics.AddMesh(vertices, indices);
                    break;
                case TerrainCollider terrain when terrain.terrainData != null:
                    (shape, rotation) = (AddTerrain(world, terrain.terrainData), Quat.Identity);
                    break;
                default:
                    throw new TickstoneException(ErrorKind.InvalidArgument, $"It is a {collider.GetType().Name} with no shape that Tickstone has.");
            }

            var made = new PhysicsCollider(shape) { Layer = (uint)collider.gameObject.layer, IsTrigger = collider.isTrigger };
            if (collider.sharedMaterial != null)
            {
                (made.Friction, made.Restitution) = (collider.sharedMaterial.dynamicFriction, collider.sharedMaterial.bounciness);
            }

            world.Spawn(new Position(position.ToTickstone()), new Rotation(rotation), made);
        }

        /// <summary>Unity indexes both arrays by Z and then X. Its heights go up to 1, and its holes are false.</summary>
        private static CollisionShape AddTerrain(World world, TerrainData data)
        {
            (int side, Vector3 size) = (data.heightmapResolution, data.size);
            float[] heights = data.GetHeights(0, 0, side, side).Cast<float>().Select(height => height * size.y).ToArray();
            bool[] holes = data.GetHoles(0, 0, side - 1, side - 1).Cast<bool>().Select(isSurface => !isSurface).ToArray();
            return world.Physics.AddHeightField(heights, side, new Vec2(size.x / (side - 1), size.z / (side - 1)), holes);
        }
    }
}
