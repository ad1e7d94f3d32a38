#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.CodeGen
{
    /// <summary>A type of asset or of nested object.</summary>
    public sealed class AssetTypeDescription
    {
        /// <summary>Starts a description. An abstract type has no <paramref name="create"/>.</summary>
        public AssetTypeDescription(Type type, string name, Func<object>? create) => (Type, Name, Create) = (type, name, create);

        /// <summary>What an editor shows for it.</summary>
        public string? Doc { get; set; }

        /// <summary>The asset type that it derives from.</summary>
        public Type? Base { get; set; }

        /// <inheritdoc cref="AssetDataAttribute.BuiltIn"/>
        public bool IsBuiltIn { get; set; }

        /// <summary>Other names that files may use.</summary>
        public IReadOnlyList<string> FormerNames { get; set; } = Array.Empty<string>();

        internal Type Type { get; }

        internal string Name { get; }

        internal Func<object>? Create { get; }

        /// <summary>Without those of its bases.</summary>
        internal List<AssetMember> Members { get; } = new List<AssetMember>();

        /// <summary>Adds a member.</summary>
        public void Add(AssetMember member) => Members.Add(member);
    }

    /// <summary>A member of an asset type. Its options are those of <see cref="AssetFieldAttribute"/>.</summary>
    public abstract class AssetMember
    {
        private protected AssetMember(string name) => Name = name;

        /// <summary>What an editor shows for it.</summary>
        public string? Doc { get; set; }

        /// <summary>Other keys that files may use.</summary>
        public IReadOnlyList<string> FormerNames { get; set; } = Array.Empty<string>();

        /// <inheritdoc cref="AssetFieldAttribute.Required"/>
        public bool Required { get; set; }

        /// <inheritdoc cref="AssetFieldAttribute.Min"/>
        public double Min { get; set; } = double.NegativeInfinity;

        /// <inheritdoc cref="AssetFieldAttribute.Max"/>
        public double Max { get; set; } = double.PositiveInfinity;

        /// <inheritdoc cref="AssetFieldAttribute.MinLength"/>
        public int MinLength { get; set; }

        /// <inheritdoc cref="AssetFieldAttribute.MaxLength"/>
        public int MaxLength { get; set; } = int.MaxValue;

        /// <inheritdoc cref="AssetFieldAttribute.Shorthand"/>
        public bool Shorthand { get; set; }

        internal string Name { get; }

        /// <summary>The JSON of its default, or null if files must give it. So they must where no initializer has brought it within its limits.</summary>
        internal string? DefaultIn(object sample, TypesFileWriter writer) => Required ? null : Write(sample, writer) switch
        {
            "0" when Min > 0 || Max < 0 => null,
            "\"\"" or "[]" or "{}" when MinLength > 0 => null,
            var json => json,
        };

        internal abstract string Kind(TypesFileWriter writer);

        internal abstract string? Write(object owner, TypesFileWriter writer);

        /// <summary>Returns the owner, which for a struct is a new box.</summary>
        internal abstract object Read(object owner, AssetValue value);
    }

    /// <summary>A member of an asset type, with its type.</summary>
    /// <typeparam name="TOwner">The type that declares the member.</typeparam>
    /// <typeparam name="T">The member's type.</typeparam>
    public sealed class AssetMember<TOwner, T> : AssetMember
    {
        private readonly AssetShape<T> shape;
        private readonly MemberGetter<TOwner, T> get;
        private readonly MemberSetter<TOwner, T> set;

        /// <summary>Describes the member.</summary>
        public AssetMember(string name, AssetShape<T> shape, MemberGetter<TOwner, T> get, MemberSetter<TOwner, T> set)
            : base(name) => (this.shape, this.get, this.set) = (shape, get, set);

        internal override string Kind(TypesFileWriter writer) => Required ? shape.Kind(writer).TrimEnd('?') : shape.Kind(writer);

        internal override string? Write(object owner, TypesFileWriter writer)
        {
            var typed = (TOwner)owner;
            return shape.Write(get(ref typed), writer);
        }

        internal override object Read(object owner, AssetValue value)
        {
            var typed = (TOwner)owner;
            set(ref typed, shape.Read(value));
            return typed!;
        }
    }
}
