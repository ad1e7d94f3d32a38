#nullable enable
using System.Globalization;
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>What a key holds.</summary>
    public enum KeyType
    {
        /// <summary>True or false.</summary>
        Bool = 1,

        /// <summary>A whole number.</summary>
        Int,

        /// <summary>A number.</summary>
        Float,

        /// <summary>A point or a direction.</summary>
        Vector,

        /// <summary>An entity. The key is cleared when that is destroyed.</summary>
        Entity,
    }

    /// <summary>The value of a key. Each of its types converts to it, and reading it as another type throws.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct KeyValue
    {
        /// <summary>Its type.</summary>
        public readonly KeyType Kind;

        private readonly int integer;
        private readonly float number;
        private readonly Vec3 vector;
        private readonly Entity entity;

        private KeyValue(KeyType kind, int integer = 0, float number = 0, Vec3 vector = default, Entity entity = default) =>
            (Kind, this.integer, this.number, this.vector, this.entity) = (kind, integer, number, vector, entity);

        /// <summary>A Bool.</summary>
        public bool Bool => As(KeyType.Bool, integer) != 0;

        /// <summary>An Int.</summary>
        public int Int => As(KeyType.Int, integer);

        /// <summary>A Float, or an Int as one.</summary>
        public float Float => Kind == KeyType.Int ? integer : As(KeyType.Float, number);

        /// <summary>A Vector.</summary>
        public Vec3 Vector => As(KeyType.Vector, vector);

        /// <summary>An Entity.</summary>
        public Entity Entity => As(KeyType.Entity, entity);

        /// <summary>Wraps a truth.</summary>
        public static implicit operator KeyValue(bool value) => new KeyValue(KeyType.Bool, value ? 1 : 0);

        /// <summary>Wraps a whole number, which a Float key takes too.</summary>
        public static implicit operator KeyValue(int value) => new KeyValue(KeyType.Int, value);

        /// <summary>Wraps a number.</summary>
        public static implicit operator KeyValue(float value) => new KeyValue(KeyType.Float, number: value);

        /// <summary>Wraps a point or a direction.</summary>
        public static implicit operator KeyValue(Vec3 value) => new KeyValue(KeyType.Vector, vector: value);

        /// <summary>Wraps an entity.</summary>
        public static implicit operator KeyValue(Entity value) => new KeyValue(KeyType.Entity, entity: value);

        /// <inheritdoc/>
        public override string ToString() => Kind switch
        {
            KeyType.Bool => Bool ? "true" : "false",
            KeyType.Int => integer.ToString(CultureInfo.InvariantCulture),
            KeyType.Float => number.ToString(CultureInfo.InvariantCulture),
            KeyType.Vector => vector.ToString(),
            _ => entity.ToString(),
        };

        private T As<T>(KeyType wanted, T value) =>
            Kind == wanted ? value : throw new TickstoneException(ErrorKind.InvalidArgument, $"The value has the type {Kind}, and not {wanted}.");
    }
}
