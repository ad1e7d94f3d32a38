#nullable enable

// C# has no variadic generics, so each number of components is an overload.
namespace Tickstone
{
    public sealed partial class Commands
    {
        /// <summary>Spawns an entity with these components, and returns a placeholder for it.</summary>
        public Entity Spawn<T1>(in T1 first)
            where T1 : IEcsComponent =>
            With(Spawn(), in first);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2>(in T1 first, in T2 second)
            where T1 : IEcsComponent where T2 : IEcsComponent =>
            With(Spawn(in first), in second);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3>(in T1 first, in T2 second, in T3 third)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent =>
            With(Spawn(in first, in second), in third);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4>(in T1 first, in T2 second, in T3 third, in T4 fourth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent =>
            With(Spawn(in first, in second, in third), in fourth);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent =>
            With(Spawn(in first, in second, in third, in fourth), in fifth);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent =>
            With(Spawn(in first, in second, in third, in fourth, in fifth), in sixth);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6, T7>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth, in T7 seventh)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent where T7 : IEcsComponent =>
            With(Spawn(in first, in second, in third, in fourth, in fifth, in sixth), in seventh);

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6, T7, T8>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth, in T7 seventh, in T8 eighth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent where T7 : IEcsComponent where T8 : IEcsComponent =>
            With(Spawn(in first, in second, in third, in fourth, in fifth, in sixth, in seventh), in eighth);

        private Entity With<T>(Entity entity, in T value)
            where T : IEcsComponent
        {
            ((ComponentType<T>)world.StoreOf<T>().Type).RecordAdd(this, entity, in value);
            return entity;
        }
    }

    public sealed partial class World
    {
        /// <summary>Spawns an entity with these components, of any kind.</summary>
        public Entity Spawn<T1>(in T1 first)
            where T1 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2>(in T1 first, in T2 second)
            where T1 : IEcsComponent where T2 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3>(in T1 first, in T2 second, in T3 third)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4>(in T1 first, in T2 second, in T3 third, in T4 fourth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third, in fourth));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third, in fourth, in fifth));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third, in fourth, in fifth, in sixth));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6, T7>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth, in T7 seventh)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent where T7 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third, in fourth, in fifth, in sixth, in seventh));

        /// <inheritdoc cref="Spawn{T1}(in T1)"/>
        public Entity Spawn<T1, T2, T3, T4, T5, T6, T7, T8>(in T1 first, in T2 second, in T3 third, in T4 fourth, in T5 fifth, in T6 sixth, in T7 seventh, in T8 eighth)
            where T1 : IEcsComponent where T2 : IEcsComponent where T3 : IEcsComponent where T4 : IEcsComponent where T5 : IEcsComponent where T6 : IEcsComponent where T7 : IEcsComponent where T8 : IEcsComponent =>
            SpawnRecorded(Scratch().Spawn(in first, in second, in third, in fourth, in fifth, in sixth, in seventh, in eighth));
    }
}
