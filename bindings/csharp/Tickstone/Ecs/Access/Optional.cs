#nullable enable
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>A parameter of a system's <c>Each</c> for a component that the entity may lack.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe ref struct Optional<T>
        where T : unmanaged, IValueComponent
    {
        private readonly T* value;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Optional(T* value) => this.value = value;

        /// <summary>Whether the entity has the component, enabled.</summary>
        public bool HasValue => value != null;

        /// <summary>The value. Throws if there is none.</summary>
        public ref T Value
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref *(value != null ? value : (T*)Errors.ThrowNoValue(typeof(T)));
        }
    }

    /// <summary>A parameter of a system's <c>Each</c> for a component that the entity may lack, and that the system only reads.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly unsafe ref struct ReadOnlyOptional<T>
        where T : unmanaged, IValueComponent
    {
        private readonly T* value;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal ReadOnlyOptional(T* value) => this.value = value;

        /// <inheritdoc cref="Optional{T}.HasValue"/>
        public bool HasValue => value != null;

        /// <inheritdoc cref="Optional{T}.Value"/>
        public ref readonly T Value
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => ref *(value != null ? value : (T*)Errors.ThrowNoValue(typeof(T)));
        }

        /// <summary>The value, or else <paramref name="fallback"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public T GetValueOrDefault(T fallback = default) => value != null ? *value : fallback;
    }
}
