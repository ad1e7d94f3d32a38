#nullable enable
using System;

namespace Tickstone.CodeGen
{
    /// <summary>A member of a class, or of a struct that holds references.</summary>
    /// <typeparam name="TOwner">The type that has the member.</typeparam>
    public abstract class ManagedField<TOwner> : FieldDescription
    {
        private protected ManagedField(string name)
            : base(name)
        {
        }

        internal abstract FieldType Mirror { get; }

        /// <summary>The object that the member refers to, or null if the member is a struct.</summary>
        internal abstract object? ReferenceIn(ref TOwner owner);

        internal abstract bool CanResetTo(ref TOwner fresh);

        /// <summary>
        /// Copies the member into <paramref name="own"/>, the object that its owner made for it, or else into a new one.
        /// Whatever the member refers to now may be the user's, and is left alone.
        /// </summary>
        internal abstract void Copy(ref TOwner from, ref TOwner to, object? own, bool shareTransient);

        internal abstract void Save(ref TOwner owner, SaveWriter writer);

        internal abstract void Load(ref TOwner owner, SavedValue saved, Conversion conversion);

        internal abstract bool MapEntities(ref TOwner owner, Func<Entity, Entity> map);

        internal abstract bool ToMirror(ref TOwner owner, Span<byte> mirror);

        internal abstract void FromMirror(ref TOwner owner, ReadOnlySpan<byte> mirror);
    }

    /// <summary>A member of a class, or of a struct that holds references, with its type.</summary>
    /// <typeparam name="TOwner">The type that has the member.</typeparam>
    /// <typeparam name="T">The member's type.</typeparam>
    public sealed class ManagedField<TOwner, T> : ManagedField<TOwner>
    {
        private readonly FieldShape<T> shape;
        private readonly MemberGetter<TOwner, T> get;
        private readonly MemberSetter<TOwner, T>? set;

        /// <summary>Describes the member. One without a setter is changed in place.</summary>
        public ManagedField(string name, FieldShape<T> shape, MemberGetter<TOwner, T> get, MemberSetter<TOwner, T>? set)
            : base(name)
        {
            this.shape = shape;
            this.get = get;
            this.set = set;
        }

        internal override FieldType Mirror => shape.Mirror;

        internal override object? ReferenceIn(ref TOwner owner) => typeof(T).IsValueType ? null : (object?)get(ref owner);

        internal override bool CanResetTo(ref TOwner fresh)
        {
            T value = get(ref fresh);
            return shape.CanResetTo(ref value) && (set != null || !Transient);
        }

        internal override void Copy(ref TOwner from, ref TOwner to, object? own, bool shareTransient)
        {
            T source = get(ref from), copy = set == null || Transient && !shareTransient ? get(ref to) : own == null ? default! : (T)own;
            shape.Copy(ref source, ref copy, shareTransient);
            set?.Invoke(ref to, copy);
        }

        internal override void Save(ref TOwner owner, SaveWriter writer)
        {
            T value = get(ref owner);
            shape.Save(ref value, writer);
        }

        internal override void Load(ref TOwner owner, SavedValue saved, Conversion conversion)
        {
            T value = get(ref owner);
            shape.Load(ref value, saved, conversion);
            if (set != null)
            {
                set(ref owner, value);
            }
            else
            {
                KeepInPlace(value, ReferenceIn(ref owner), conversion);
            }
        }

        internal override bool MapEntities(ref TOwner owner, Func<Entity, Entity> map)
        {
            T value = get(ref owner);
            bool changed = shape.MapEntities(ref value, map);
            if (changed)
            {
                set?.Invoke(ref owner, value);
            }

            return changed;
        }

        internal override bool ToMirror(ref TOwner owner, Span<byte> mirror)
        {
            T value = get(ref owner);
            return shape.ToMirror(ref value, mirror);
        }

        internal override void FromMirror(ref TOwner owner, ReadOnlySpan<byte> mirror)
        {
            T value = get(ref owner);
            shape.FromMirror(ref value, mirror);
            set?.Invoke(ref owner, value);
        }

        /// <summary>A read-only member cannot take an array of another length, or any object in place of null.</summary>
        private static void KeepInPlace(object? loaded, object? own, Conversion conversion)
        {
            if (loaded == own || loaded == null)
            {
                return;
            }

            if (loaded is not Array from || own is not Array to)
            {
                conversion.Lose("is read-only and null, so it cannot take its saved value", "is read-only and null, so its saved value was left out");
                return;
            }

            Array.Copy(from, to, Math.Min(from.Length, to.Length));
            if (from.Length > to.Length)
            {
                conversion.Cut(from.Length, to.Length);
            }
        }
    }
}
