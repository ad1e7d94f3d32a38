#nullable enable
using System.Linq;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Makes a scene's object a placed entity, or a prefab something to spawn. The object is then that entity's view.</summary>
    [AddComponentMenu("Tickstone/Entity Authoring"), DisallowMultipleComponent, DefaultExecutionOrder(-32000)]
    public sealed class EntityAuthoring : MonoBehaviour
    {
        /// <summary>The name of the entity's replicator or, for one that is not replicated, of a component. A scene's object may have none.</summary>
        [TypeName, Tooltip("The entity's replicator. For an entity that is not replicated, any component.")]
        public string TypeName = "";

        // Where it was when it woke, before any other script could move it. Unity keeps these over a reload of the scripts.
        private string path = "";
        private Vector3 localPosition, position;
        private Quaternion rotation;

        /// <summary>Whether it is a pooled view, which is no part of its scene's level.</summary>
        internal bool IsCopy { get; set; }

        /// <summary>False for a prefab, a pooled view, and an object that is inactive in its scene's file.</summary>
        internal bool IsPlaced => !string.IsNullOrEmpty(path) && !GetComponentsInParent<EntityAuthoring>(true).Any(above => above.IsCopy);

        internal (string Path, Vector3 LocalPosition, Vector3 Position, Quaternion Rotation) Placement => (path, localPosition, position, rotation);

        internal ComponentType Type => TypeName.Length > 0
            ? ComponentType.Named(TypeName)
            : throw new TickstoneException(ErrorKind.InvalidArgument, $"The Entity Authoring of '{name}' needs a type.");

        /// <summary>Spawns an entity from this prefab, in a server's world. List the prefab in the runner, for the entity to be shown.</summary>
        public Entity Spawn(World world, Vector3 position, Quaternion rotation, ulong owner = 0)
        {
            Entity entity = world.Spawn(new Position(position.ToTickstone()), new Rotation(rotation.ToTickstone()), new Owner(owner));
            try
            {
                if (TypeName.Length > 0)
                {
                    world.AddDefault(entity, Type);
                }

                AddParts(transform, world, entity);
                return entity;
            }
            catch
            {
                world.Destroy(entity);
                throw;
            }
        }

        private static string PathOf(Transform transform) => transform.parent == null ? transform.name : $"{PathOf(transform.parent)}/{transform.name}";

        private static void AddParts(Transform holder, World world, Entity entity)
        {
            foreach (ComponentAuthoring part in holder.GetComponents<ComponentAuthoring>())
            {
                part.AddTo(world, entity);
            }

            for (int index = 0; index < holder.childCount; index++)
            {
                if (!holder.GetChild(index).TryGetComponent(out EntityAuthoring _))
                {
                    AddParts(holder.GetChild(index), world, entity);
                }
            }
        }

        private void Awake()
        {
            (path, localPosition, position, rotation) = (IsCopy ? "" : PathOf(transform), transform.localPosition, transform.position, transform.rotation);
            EntityLink.Of(gameObject);
        }
    }
}
