#nullable enable
using System;

namespace Tickstone
{
    /// <summary>
    /// Makes a partial class a system. Each time that its phase runs, its method <c>Run</c> is called once, then <c>Each</c> for
    /// every matching entity, then <c>Finish</c> once; it needs only one of the first two. Their parameters say what it
    /// reads (<c>in</c>) and writes (<c>ref</c>).
    /// </summary>
    /// <example><code>
    /// [EcsSystem(Phase.FixedUpdate)]
    /// public sealed partial class Move
    /// {
    ///     void Each(ref Position position, in Velocity velocity, in TickTime time) => position.Value += velocity.Value * time.Delta;
    /// }
    /// </code></example>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class EcsSystemAttribute : Attribute
    {
        /// <summary>Declares a system.</summary>
        public EcsSystemAttribute(Phase phase = Phase.FixedUpdate) => Phase = phase;

        /// <summary>When it runs.</summary>
        public Phase Phase { get; }

        /// <summary>Its place in the phase: lower numbers run first.</summary>
        public int Order { get; set; }

        /// <summary>Systems that must run after this one.</summary>
        public Type[]? Before { get; set; }

        /// <summary>Systems that must run before this one.</summary>
        public Type[]? After { get; set; }

        /// <summary>
        /// Splits <c>Each</c> across threads, and lets the system run beside other parallel systems that it does not conflict with.
        /// Without an <c>Each</c>, it is <c>Run</c> that may go to another thread.
        /// </summary>
        public bool Parallel { get; set; }

        /// <summary>The most entities that a thread takes at a time, rounded up to a multiple of 64. Lower it if <c>Each</c> is slow.</summary>
        public int BatchRows { get; set; }

        /// <summary>
        /// Runs it on clients too, ahead of the server and again after a rollback. There, if it writes anything or takes an input,
        /// it visits only the entities that the client predicts. It may write only networked structs.
        /// </summary>
        public bool Predicted { get; set; }

        /// <summary>Where it runs in a networked game.</summary>
        public Peers RunsOn { get; set; }

        /// <summary>Keeps the system out of a world until it is passed to <see cref="World.AddSystem"/>.</summary>
        public bool Manual { get; set; }
    }

    /// <summary>Narrows the entities that a system's <c>Each</c> visits.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true, Inherited = false)]
    public abstract class FilterAttribute : Attribute
    {
        private protected FilterAttribute(Type[] components) => Components = components;

        /// <summary>The components that the filter names.</summary>
        public Type[] Components { get; }
    }

    /// <summary>Visits only entities that have all of these components.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true, Inherited = false)]
    public sealed class WithAttribute : FilterAttribute
    {
        /// <summary>Names the components.</summary>
        public WithAttribute(params Type[] components)
            : base(components)
        {
        }
    }

    /// <summary>Visits only entities that have none of these components.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true, Inherited = false)]
    public sealed class WithoutAttribute : FilterAttribute
    {
        /// <summary>Names the components.</summary>
        public WithoutAttribute(params Type[] components)
            : base(components)
        {
        }
    }

    /// <summary>Visits only entities that have all of these components, and accepts them disabled too.</summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true, Inherited = false)]
    public sealed class IncludeDisabledAttribute : FilterAttribute
    {
        /// <summary>Names the components.</summary>
        public IncludeDisabledAttribute(params Type[] components)
            : base(components)
        {
        }
    }

    /// <summary>
    /// Allows a lookup in a parallel <c>Each</c> that could meet another thread's writes. It is a promise that no thread
    /// touches, through this lookup, a field of an entity that another writes.
    /// </summary>
    [AttributeUsage(AttributeTargets.Parameter)]
    public sealed class DisjointAttribute : Attribute
    {
    }

    /// <summary>
    /// Skips entities for which none of these components was written since the system last ran.
    /// Writes are tracked for 64 entities at a time, so unchanged neighbours are visited too.
    /// </summary>
    [AttributeUsage(AttributeTargets.Class, AllowMultiple = true, Inherited = false)]
    public sealed class ChangedAttribute : FilterAttribute
    {
        /// <summary>Names the components.</summary>
        public ChangedAttribute(params Type[] components)
            : base(components)
        {
        }
    }
}
