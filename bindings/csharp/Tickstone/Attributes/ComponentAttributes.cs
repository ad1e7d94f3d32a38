#nullable enable
using System;

namespace Tickstone
{
    /// <summary>
    /// Makes a partial struct or class a component. A struct without fields is a tag. A class, or a struct that holds
    /// references, lives in a pool. A struct may give its starting value in a static property named <c>Default</c>.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class, Inherited = false)]
    public class ComponentAttribute : Attribute
    {
        /// <summary>Declares a component.</summary>
        public ComponentAttribute(Storage storage = Storage.Table) => Storage = storage;

        /// <summary>Where its values live.</summary>
        public Storage Storage { get; }

        /// <summary>The name that saves and peers match it by. The default is the type's full name.</summary>
        public string? Name { get; set; }
    }

    /// <summary>Makes a partial struct or class a component whose <see cref="NetworkedAttribute">[Networked]</see> members can be replicated.</summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class, Inherited = false)]
    public sealed class NetworkableAttribute : ComponentAttribute
    {
        /// <summary>Declares a component that replicators may list.</summary>
        public NetworkableAttribute(Storage storage = Storage.Table)
            : base(storage)
        {
        }
    }

    /// <summary>Makes a partial struct the element of a <see cref="DynamicBuffer{T}"/>, a growable list on an entity.</summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class BufferAttribute : ComponentAttribute
    {
        /// <summary>Declares a buffer.</summary>
        public BufferAttribute(Storage storage = Storage.Table)
            : base(storage)
        {
        }
    }

    /// <summary>Replicates a field or property, with everything nested in it. A method named <c>OnRep_</c> and the member's name hears of changes.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NetworkedAttribute : Attribute
    {
    }

    /// <summary>Sends a member's floats rounded to a number of steps per unit. Without it they are sent exactly, at far greater cost.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class AccuracyAttribute : Attribute
    {
        /// <summary>Sets the steps per unit: 100 sends metres to the centimetre.</summary>
        public AccuracyAttribute(int steps = 100) => Steps = steps;

        /// <summary>The steps per unit.</summary>
        public int Steps { get; }
    }

    /// <summary>Limits how much of a string, array or list is replicated. The excess is left out and counted.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class CapacityAttribute : Attribute
    {
        /// <summary>Sets the limit, in elements or in bytes of UTF-8.</summary>
        public CapacityAttribute(int capacity) => Capacity = capacity;

        /// <summary>The limit, in elements or in bytes of UTF-8.</summary>
        public int Capacity { get; }

        /// <summary>The limit for elements that are strings, arrays or lists themselves. The default is <see cref="Capacity"/>.</summary>
        public int Inner { get; set; }
    }

    /// <summary>Leaves a member out of saves, hashes and replication. It may then have any type.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class TransientAttribute : Attribute
    {
    }

    /// <summary>Reads a component or member from older saves that call it by another name.</summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class | AttributeTargets.Field | AttributeTargets.Property, AllowMultiple = true, Inherited = false)]
    public sealed class FormerNameAttribute : Attribute
    {
        /// <summary>Gives the old name; for a component, with its namespace.</summary>
        public FormerNameAttribute(string name) => Name = name;

        /// <summary>The old name.</summary>
        public string Name { get; }
    }
}
