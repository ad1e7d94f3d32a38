#nullable enable
using System;

namespace Tickstone
{
    /// <summary>
    /// Makes a partial class, record or struct a request to a <see cref="Service"/>. Its members are the payload, the
    /// parameters of its method <c>Run</c> declare its components, and what that returns is the reply.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Class, Inherited = false)]
    public sealed class ServiceSystemAttribute : Attribute
    {
        /// <summary>The name that is remembered with a request's id. The default is the type's full name.</summary>
        public string? Name { get; set; }
    }

    /// <summary>Says which of a request's keys a parameter of <c>Run</c> belongs to. Without it, that is the first.</summary>
    [AttributeUsage(AttributeTargets.Parameter)]
    public sealed class OfKeyAttribute : Attribute
    {
        /// <summary>Gives the key's position, from zero.</summary>
        public OfKeyAttribute(int position) => Position = position;

        /// <summary>The key's position, from zero.</summary>
        public int Position { get; }
    }
}
