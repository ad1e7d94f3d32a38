#nullable enable
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Adds something to the entity of the nearest <see cref="EntityAuthoring"/> on or above its GameObject.</summary>
    public abstract class ComponentAuthoring : MonoBehaviour
    {
        /// <summary>Called for each entity that is made from the object. For a scene's object, that is once in each world.</summary>
        public abstract void AddTo(World world, Entity entity);
    }

    /// <summary>Shows a component in the inspector. Derive a class from it, in a file of that name, and mark the component [Serializable].</summary>
    /// <typeparam name="T">The component.</typeparam>
    public abstract class ComponentAuthoring<T> : ComponentAuthoring
        where T : unmanaged, IValueComponent
    {
        /// <summary>What the entity starts with.</summary>
        public T Value;

        /// <inheritdoc/>
        public override void AddTo(World world, Entity entity) => world.Add(entity, Value);
    }
}
