#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.CodeGen
{
    /// <summary>
    /// How a member of a managed component is copied, saved, and mirrored. The mirror is a fixed-size
    /// unmanaged copy, which the native library replicates as it does any other value.
    /// </summary>
    /// <typeparam name="T">The member's type.</typeparam>
    public abstract class FieldShape<T>
    {
        private protected FieldShape()
        {
        }

        internal abstract FieldType Mirror { get; }

        /// <summary>Whether copying this fresh value over a used one would make that as good as new.</summary>
        internal virtual bool CanResetTo(ref T fresh) => true;

        /// <summary>Copies deeply, into the object that <paramref name="to"/> already holds if it can.</summary>
        /// <param name="from">The source.</param>
        /// <param name="to">The destination.</param>
        /// <param name="shareTransient">Whether a transient reference replaces one that the destination made for itself.</param>
        internal abstract void Copy(ref T from, ref T to, bool shareTransient);

        internal abstract void Save(ref T value, SaveWriter writer);

        /// <summary>Reads a saved value over a default one.</summary>
        internal abstract void Load(ref T value, SavedValue saved, Conversion conversion);

        /// <summary>Replaces each entity reference that is not transient, and returns whether any changed.</summary>
        internal virtual bool MapEntities(ref T value, Func<Entity, Entity> map) => false;

        /// <summary>Fills a zeroed mirror, and returns whether everything fitted.</summary>
        internal abstract bool ToMirror(ref T value, Span<byte> mirror);

        /// <summary>Reads a mirror, which may hold anything.</summary>
        internal abstract void FromMirror(ref T value, ReadOnlySpan<byte> mirror);
    }

    /// <summary>Makes the shapes of managed components' members.</summary>
    public static class Shapes
    {
        /// <summary>An unmanaged value.</summary>
        public static FieldShape<T> Value<T>(FieldType type)
            where T : unmanaged => new ValueShape<T>(type);

        /// <summary>A string.</summary>
        public static FieldShape<string> String(int capacity) => new OrNullShape<string>(new StringShape(capacity));

        /// <summary>An array.</summary>
        public static FieldShape<T[]> Array<T>(FieldShape<T> element, int capacity) => new OrNullShape<T[]>(new ArrayShape<T>(element, capacity));

        /// <summary>A list.</summary>
        public static FieldShape<List<T>> List<T>(FieldShape<T> element, int capacity) => new OrNullShape<List<T>>(new ListShape<T>(element, capacity));

        /// <summary>A nested object, or a struct that holds references.</summary>
        public static FieldShape<T> Object<T>(Func<T> create, params ManagedField<T>[] fields)
        {
            var shape = new ObjectShape<T>(create, fields);
            return typeof(T).IsValueType ? (FieldShape<T>)shape : new OrNullShape<T>(shape);
        }

        /// <summary>A transient member, whose contents are unknown.</summary>
        public static FieldShape<T> Opaque<T>() => new OpaqueShape<T>();
    }
}
