#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Tickstone
{
    /// <summary>A handle to an entity: a 32-bit index and a 32-bit generation. Once destroyed, it never comes back to life.</summary>
    public readonly struct Entity : IEquatable<Entity>, IComparable<Entity>
    {
        private readonly ulong bits;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Entity(ulong bits) => this.bits = bits;

        /// <summary>No entity, which is also the default value.</summary>
        public static Entity Null => default;

        /// <summary>The generation in the high half and the index in the low half, as the C ABI passes it.</summary>
        public ulong Bits => bits;

        /// <summary>The slot that it occupies. Living entities have different ones.</summary>
        public uint Index => (uint)bits;

        /// <summary>Which of its slot's occupants it is, from 1.</summary>
        public uint Generation => (uint)(bits >> 32);

        /// <summary>Whether it is <see cref="Null"/>. For whether it still exists, ask <see cref="World.IsAlive"/>.</summary>
        public bool IsNull => bits == 0;

        internal bool IsPlaceholder => Generation == 0 && !IsNull;

        /// <summary>Whether they are the same entity.</summary>
        public static bool operator ==(Entity a, Entity b) => a.bits == b.bits;

        /// <summary>Whether they are different entities.</summary>
        public static bool operator !=(Entity a, Entity b) => a.bits != b.bits;

        /// <summary>Orders entities by their bits, for breaking ties the same way in every run.</summary>
        public static bool operator <(Entity a, Entity b) => a.bits < b.bits;

        /// <inheritdoc cref="operator &lt;"/>
        public static bool operator >(Entity a, Entity b) => a.bits > b.bits;

        /// <inheritdoc cref="operator &lt;"/>
        public static bool operator <=(Entity a, Entity b) => a.bits <= b.bits;

        /// <inheritdoc cref="operator &lt;"/>
        public static bool operator >=(Entity a, Entity b) => a.bits >= b.bits;

        /// <summary>The entity with these <see cref="Bits"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Entity FromBits(ulong bits) => new Entity(bits);

        /// <inheritdoc/>
        public int CompareTo(Entity other) => bits.CompareTo(other.bits);

        /// <inheritdoc/>
        public bool Equals(Entity other) => bits == other.bits;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Entity other && bits == other.bits;

        /// <inheritdoc/>
        public override int GetHashCode() => (int)(Index + (Generation * 0x9E3779B1));

        /// <summary>The index and generation, as in <c>12v3</c>.</summary>
        public override string ToString() => IsNull ? "null" : IsPlaceholder ? $"placeholder {Index}" : $"{Index}v{Generation}";
    }
}
