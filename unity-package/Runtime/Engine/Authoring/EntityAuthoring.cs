#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Makes a scene's object a placed entity, or a prefab something to spawn. The object is then that entity's view.</summary>
    [AddComponentMenu("Tickstone/Entity Authoring"), DisallowMultipleComponent]
    public sealed class EntityAuthoring : MonoBehaviour
    {
        /// <summary>The name of the entity's replicator or, for one that is not replicated, of a component. A scene's object may have none.</summary>
        [TypeName, Tooltip("The entity's replicator. For an entity that is not replicated, any component.")]
        public string TypeName = "";

        /// <summary>For a scene's object, an id that is unique in the scene. Zero derives one from its path and position.</summary>
        [Tooltip("Only for a scene's object that scripts rename or move as the scene loads: an id that is unique in the scene.")]
        public uint PlacedId;

        /// <summary>Whether it is a pooled view, which is no part of its scene's level.</summary>
        internal bool IsCopy { get; set; }

        /// <summary>Kept from the first game in its scene, since moving it back may not restore every bit of its position.</summary>
        internal ulong? DerivedId { get; set; }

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
    }
}
