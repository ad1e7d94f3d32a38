#nullable enable
using System;

namespace Tickstone
{
    /// <summary>
    /// Makes a partial class or struct a type of object that is written inside assets. Its public fields and auto-properties are
    /// loaded, and their initializers are the defaults. Where a field has a base class, <c>$type</c> chooses among the derived ones.
    /// </summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
    public class AssetDataAttribute : Attribute
    {
        /// <summary>The name that files match it by, whole or by its last part. The default is the type's full name.</summary>
        public string? Name { get; set; }

        /// <summary>Whether the native library declares the type of that name. The class then only reads some of its fields.</summary>
        public bool BuiltIn { get; set; }
    }

    /// <summary>
    /// Makes a partial class a type of <see cref="Asset"/>, with members as for <see cref="AssetDataAttribute">[AssetData]</see>.
    /// Other assets refer to it by a field of its type, and components by an <see cref="AssetRef{T}"/>, which can be networked.
    /// </summary>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class NetAssetObjectAttribute : AssetDataAttribute
    {
    }

    /// <summary>Limits what files may give a member of an asset type. It also makes a member that is not public load.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class AssetFieldAttribute : Attribute
    {
        /// <summary>Whether every file must give it.</summary>
        public bool Required { get; set; }

        /// <summary>The least that its number, or each of its numbers, may be.</summary>
        public double Min { get; set; } = double.NegativeInfinity;

        /// <summary>The most that its number, or each of its numbers, may be.</summary>
        public double Max { get; set; } = double.PositiveInfinity;

        /// <summary>The fewest items of a list or dictionary, or bytes of UTF-8 of a string.</summary>
        public int MinLength { get; set; }

        /// <summary>The most items or bytes.</summary>
        public int MaxLength { get; set; } = int.MaxValue;

        /// <summary>Whether its value may be written alone for the whole nested object, as <c>5</c> for <c>{"$type": "Damage", "Amount": 5}</c>.</summary>
        public bool Shorthand { get; set; }
    }
}
