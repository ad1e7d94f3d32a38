#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Tells a view's scripts which entity it shows. It is set before the view is activated, so OnEnable and OnDisable can use it.</summary>
    [AddComponentMenu(""), DisallowMultipleComponent]
    public sealed class EntityLink : MonoBehaviour
    {
        /// <summary>The world of the entity. It is null while the view is in its pool, and for a scene's object until its level has loaded.</summary>
        public World? World { get; internal set; }

        /// <summary>The entity. In OnDisable it may be gone already.</summary>
        public Entity Entity { get; internal set; }

        /// <summary>Whether the player at this world owns the entity.</summary>
        public bool IsMine => World is { IsDisposed: false } world && world.IsMine(Entity);

        /// <summary>Copies one of the entity's components, if the view shows an entity that has it.</summary>
        public bool TryGet<T>(out T value)
            where T : unmanaged, IValueComponent
        {
            value = default;
            return World is { IsDisposed: false } world && world.TryGet(Entity, out value);
        }

        internal static EntityLink Of(GameObject view) => view.TryGetComponent(out EntityLink link) ? link : view.AddComponent<EntityLink>();
    }
}
