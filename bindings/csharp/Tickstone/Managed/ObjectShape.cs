#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>A managed component, or an object nested in one: its members, one after another.</summary>
    internal sealed class ObjectShape<T> : FieldShape<T>
    {
        private readonly ManagedField<T>[] withEntities;

        /// <summary>Describes the object.</summary>
        /// <param name="create">Makes a new one.</param>
        /// <param name="fields">Its members.</param>
        /// <param name="isComponent">Whether only the networked members are mirrored. A nested object is mirrored whole.</param>
        public ObjectShape(Func<T> create, ManagedField<T>[] fields, bool isComponent = false)
        {
            Create = create;
            Fields = fields;
            Mirrored = fields.Where(field => isComponent ? field.Networked : !field.Transient).ToArray();
            withEntities = Array.FindAll(fields, field => !field.Transient && field.Mirror.HasEntities);
            var mirrors = new List<ValueField>();
            int size = 0;
            foreach (ManagedField<T> field in Mirrored)
            {
                mirrors.Add(new ValueField(field.Name, field.Mirror, size) { Networked = field.Networked, OwnerOnly = field.OwnerOnly, Accuracy = field.Accuracy });
                size = checked(size + field.Mirror.Size);
            }

            Mirror = FieldType.Struct(size, mirrors.ToArray());
        }

        public Func<T> Create { get; }

        public ManagedField<T>[] Fields { get; }

        /// <summary>The members that the mirror holds, in the order of its fields.</summary>
        public ManagedField<T>[] Mirrored { get; }

        public bool HasEntities => withEntities.Length > 0;

        internal override FieldType Mirror { get; }

        internal override bool CanResetTo(ref T fresh)
        {
            bool can = true;
            foreach (ManagedField<T> field in Fields)
            {
                can &= field.CanResetTo(ref fresh);
            }

            return can;
        }

        internal override void Copy(ref T from, ref T to, bool shareTransient) => Copy(ref from, ref to, null, shareTransient);

        /// <summary>Copies the members, reusing for each the object at its position in <paramref name="own"/>.</summary>
        public void Copy(ref T from, ref T to, object?[]? own, bool shareTransient)
        {
            to ??= Create();
            for (int index = 0; index < Fields.Length; index++)
            {
                Fields[index].Copy(ref from, ref to, own?[index], shareTransient);
            }
        }

        internal override void Save(ref T value, SaveWriter writer)
        {
            int start = writer.Begin(FieldKind.Struct);
            foreach (ManagedField<T> field in Fields)
            {
                if (!field.Transient)
                {
                    writer.Text(field.Name);
                    field.Save(ref value, writer);
                }
            }

            writer.End(start);
        }

        internal override void Load(ref T value, SavedValue saved, Conversion conversion)
        {
            if (!conversion.Accepts(saved, FieldKind.Struct))
            {
                return;
            }

            value ??= Create();
            SavedValue.Children members = saved.GetEnumerator();
            foreach (int taker in conversion.Match(saved, Fields))
            {
                if (members.MoveToValue() && taker >= 0)
                {
                    conversion.Enter(Fields[taker].Name);
                    Fields[taker].Load(ref value, members.Current, conversion);
                    conversion.Leave();
                }
            }
        }

        internal override bool MapEntities(ref T value, Func<Entity, Entity> map)
        {
            bool changed = false;
            foreach (ManagedField<T> field in withEntities)
            {
                changed |= field.MapEntities(ref value, map);
            }

            return changed;
        }

        internal override bool ToMirror(ref T value, Span<byte> mirror)
        {
            bool fits = true;
            for (int index = 0; index < Mirrored.Length; index++)
            {
                fits &= Mirrored[index].ToMirror(ref value, mirror.Slice(Mirror.Fields[index].Offset));
            }

            return fits;
        }

        internal override void FromMirror(ref T value, ReadOnlySpan<byte> mirror)
        {
            value ??= Create();
            for (int index = 0; index < Mirrored.Length; index++)
            {
                Mirrored[index].FromMirror(ref value, mirror.Slice(Mirror.Fields[index].Offset));
            }
        }
    }
}
