#nullable enable
using System.ComponentModel;

namespace Tickstone
{
    /// <summary>Where a component's values live. The API is the same for all of them; only the costs differ.</summary>
    public enum Storage
    {
        /// <summary>A column of a table: the fastest to iterate. Adding or removing it moves the entity.</summary>
        Table = 0,

        /// <summary>A column and a bit per row. It can be disabled, and after the first add, adding and removing only flip the bit.</summary>
        Toggle = 1,

        /// <summary>A sparse set, for components that are rare or large. Adding or removing it never moves the entity.</summary>
        Sparse = 2,

        /// <summary>One value for a whole table: entities are grouped by it, and queries can filter on it.</summary>
        Shared = 3,

        /// <summary>A sparse component that at most one entity holds.</summary>
        Singleton = 4,
    }

    /// <summary>Any component. The generator implements it for a type with <see cref="ComponentAttribute">[Component]</see> or a related attribute.</summary>
    public interface IEcsComponent
    {
        /// <summary>Describes the type. Use <see cref="ComponentType.Of{T}"/> instead, which does so once.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        ComponentType Describe();
    }

    /// <summary>A component without references, which lives in native memory.</summary>
    public interface IValueComponent : IEcsComponent
    {
    }

    /// <summary>A class, or a struct that holds references, which lives in a pool.</summary>
    public interface IManagedComponent : IEcsComponent
    {
    }

    /// <summary>The element of a <see cref="DynamicBuffer{T}"/>.</summary>
    public interface IBufferElement : IEcsComponent
    {
    }

    /// <summary>An RPC or a cue. It is sent, and never added to an entity.</summary>
    public interface IRpc : IEcsComponent
    {
    }

    /// <summary>A player's input.</summary>
    public interface INetInput : IValueComponent
    {
    }

    /// <summary>A kind of replicated entity. It is a tag, so it is added, tested and queried like any other.</summary>
    public interface IReplicator : IEcsComponent
    {
    }
}
