#nullable enable

namespace Tickstone
{
    /// <summary>
    /// The methods for class components and structs that hold references. They are called just as those for other
    /// components are, and stand apart only because C# cannot overload a method on its constraints.
    /// </summary>
    public static class ManagedAccess
    {
        /// <summary>
        /// Gives an entity this very object, and releases any that it had. An object that came from the pool is copied instead.
        /// To add one from the pool, use <see cref="World.Add{T}(Entity)"/>.
        /// </summary>
        public static void Add<T>(this World world, Entity entity, T value)
            where T : IManagedComponent
        {
            world.Scratch().RecordManaged(entity, value);
            world.AddRecorded(entity);
        }

        /// <inheritdoc cref="Add{T}(World, Entity, T)"/>
        public static void Add<T>(this Commands commands, Entity entity, T value)
            where T : IManagedComponent => commands.RecordManaged(entity, value);

        /// <inheritdoc cref="World.Get{T}"/>
        public static ref T Get<T>(this World world, Entity entity)
            where T : IManagedComponent => ref world.ManagedLookup<T>()[entity];

        /// <inheritdoc cref="World.Read{T}"/>
        public static ref readonly T Read<T>(this World world, Entity entity)
            where T : IManagedComponent => ref world.ManagedLookup<T>().Read(entity);

        /// <inheritdoc cref="ManagedLookup{T}.TryGet"/>
        public static bool TryGet<T>(this World world, Entity entity, out T value)
            where T : IManagedComponent => world.ManagedLookup<T>().TryGet(entity, out value);

        /// <inheritdoc cref="World.Singleton{T}"/>
        public static ref T Singleton<T>(this World world)
            where T : IManagedComponent => ref world.Get<T>(world.HolderOf(world.StoreOf<T>()));

        /// <inheritdoc cref="World.SetSingleton{T}"/>
        public static Entity SetSingleton<T>(this World world, T value)
            where T : IManagedComponent
        {
            Entity holder = world.SingletonEntity<T>();
            if (holder.IsNull)
            {
                return world.Spawn(value);
            }

            world.Add(holder, value);
            return holder;
        }
    }
}
