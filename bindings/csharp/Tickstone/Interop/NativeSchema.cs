#nullable enable
using System.Collections.Generic;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    internal enum FieldKind : uint
    {
        Bool = Native.TKS_KIND_BOOL,
        I8 = Native.TKS_KIND_I8,
        U8 = Native.TKS_KIND_U8,
        I16 = Native.TKS_KIND_I16,
        U16 = Native.TKS_KIND_U16,
        I32 = Native.TKS_KIND_I32,
        U32 = Native.TKS_KIND_U32,
        I64 = Native.TKS_KIND_I64,
        U64 = Native.TKS_KIND_U64,
        F32 = Native.TKS_KIND_F32,
        F64 = Native.TKS_KIND_F64,
        Vec2 = Native.TKS_KIND_VEC2,
        Vec3 = Native.TKS_KIND_VEC3,
        Vec4 = Native.TKS_KIND_VEC4,
        Quat = Native.TKS_KIND_QUAT,
        Entity = Native.TKS_KIND_ENTITY,
        Asset = Native.TKS_KIND_ASSET,
        Struct = Native.TKS_KIND_STRUCT,
        String = Native.TKS_KIND_STRING,
        List = Native.TKS_KIND_LIST,
        Array = Native.TKS_KIND_ARRAY,
    }

    /// <summary>Turns generated descriptions into the descs of the C ABI.</summary>
    internal static unsafe class NativeSchema
    {
        public static TksComponentDesc Describe(ComponentType type, NativeArena arena) => new TksComponentDesc
        {
            size = (uint)sizeof(TksComponentDesc),
            flags = (type.IsBuffer ? Native.TKS_COMPONENT_BUFFER : 0) | (type.IsManaged ? Native.TKS_COMPONENT_HOST_SAVED : 0)
                | (type.HasManagedEntities ? Native.TKS_COMPONENT_HOST_REFERENCES : 0),
            name = arena.Text(type.Name),
            value_size = (uint)type.Size,
            value_align = (uint)type.Alignment,
            storage = (uint)type.Storage,
            fields = Describe(type.Fields, arena),
            field_count = (nuint)type.Fields.Count,
            default_value = arena.Copy<byte>(type.Default),
            former_names = arena.Texts(type.FormerNames),
            former_name_count = (nuint)type.FormerNames.Length,
        };

        public static TksFieldDesc* Describe(IReadOnlyList<ValueField> fields, NativeArena arena)
        {
            TksFieldDesc* descs = arena.Allocate<TksFieldDesc>(fields.Count);
            for (int index = 0; index < fields.Count; index++)
            {
                ValueField field = fields[index];
                TksFieldDesc* desc = descs + index;
                *desc = Describe(field.Type, field.Offset, arena);
                desc->flags |= (field.Networked ? Native.TKS_FIELD_NETWORKED : 0) | (field.Transient ? Native.TKS_FIELD_TRANSIENT : 0);
                desc->flags |= field.OwnerOnly ? Native.TKS_FIELD_OWNER_ONLY : 0;
                desc->name = arena.Text(field.Name);
                desc->accuracy = (uint)field.Accuracy;
                desc->former_names = arena.Texts(field.FormerNames);
                desc->former_name_count = (nuint)field.FormerNames.Length;
            }

            return descs;
        }

        private static TksFieldDesc Describe(FieldType type, int offset, NativeArena arena)
        {
            var desc = new TksFieldDesc
            {
                size = (uint)sizeof(TksFieldDesc),
                flags = type.IsEnum ? Native.TKS_FIELD_ENUM : 0,
                kind = (uint)type.Kind,
                offset = (uint)offset,
                capacity = type.Kind is FieldKind.String or FieldKind.List or FieldKind.Array ? (uint)type.Capacity : 0,
            };
            if (type.Kind == FieldKind.Struct)
            {
                desc.fields = Describe(type.Fields, arena);
                desc.field_count = (nuint)type.Fields.Length;
            }
            else if (type.Kind is FieldKind.List or FieldKind.Array)
            {
                desc.fields = arena.Allocate<TksFieldDesc>(1);
                *desc.fields = Describe(type.Element!, type.First, arena);
                desc.field_count = 1;
                desc.stride = (uint)type.Element!.Size;
            }

            return desc;
        }
    }
}
