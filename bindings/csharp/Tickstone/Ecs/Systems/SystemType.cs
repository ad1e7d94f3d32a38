#nullable enable
using System.Collections.Generic;
using System.ComponentModel;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>When a system runs.</summary>
    public enum Phase
    {
        /// <summary>Once for each fixed tick: the simulation.</summary>
        FixedUpdate = 0,

        /// <summary>Once for each frame, after its ticks: the presentation.</summary>
        Update = 1,
    }

    /// <summary>Where a system runs in a networked game. A host and an offline game count as both the server and a player.</summary>
    public enum Peers
    {
        /// <summary>In <see cref="Phase.FixedUpdate"/>, on the server, and on clients too if it is predicted. In <see cref="Phase.Update"/>, everywhere.</summary>
        Default = 0,

        /// <summary>Only on the server.</summary>
        Server = (int)Native.TKS_SYSTEM_ON_SERVER,

        /// <summary>Everywhere but on a dedicated server.</summary>
        Players = (int)Native.TKS_SYSTEM_ON_PLAYERS,

        /// <summary>Everywhere.</summary>
        All = Server | Players,
    }

    /// <summary>A system. The generator implements it for a class with <see cref="EcsSystemAttribute">[EcsSystem]</see>, and only a world calls it.</summary>
    public interface IEcsSystem
    {
        /// <summary>Describes the system.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        SystemType Describe();

        /// <summary>Calls the system's Run.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        void Run(SystemContext context);

        /// <summary>Calls the system's Each for the matching rows.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        void Each(SystemContext context, MaskedBatch batch);

        /// <summary>Calls the system's Finish.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        void Finish(SystemContext context);
    }

    /// <summary>What a system's attributes and parameters say about it.</summary>
    public sealed class SystemType
    {
        internal SystemType(string name, Phase phase, uint channel)
        {
            Name = name;
            Phase = phase;
            Channel = channel;
        }

        /// <summary>The class's full name.</summary>
        public string Name { get; }

        /// <summary>When it runs.</summary>
        public Phase Phase { get; }

        /// <summary>The channel of its random streams, which follows from its name.</summary>
        internal uint Channel { get; }

        internal int Order { get; set; }

        internal bool Parallel { get; set; }

        internal int BatchRows { get; set; }

        internal bool Exclusive { get; set; }

        internal bool Predicted { get; set; }

        internal Peers RunsOn { get; set; }

        internal bool HasCommands { get; set; }

        internal bool HasRun { get; set; }

        internal bool HasEach { get; set; }

        internal bool HasFinish { get; set; }

        internal List<Demand> Terms { get; } = new List<Demand>();

        internal List<ComponentType> Reads { get; } = new List<ComponentType>();

        internal List<ComponentType> Writes { get; } = new List<ComponentType>();

        internal List<ComponentType> Singletons { get; } = new List<ComponentType>();

        internal List<string> Before { get; } = new List<string>();

        internal List<string> After { get; } = new List<string>();

        /// <summary>The name.</summary>
        public override string ToString() => Name;

        /// <summary>A term, before there is a world to give it a store.</summary>
        internal sealed class Demand
        {
            public Demand(ComponentType component, TermFlags flags)
            {
                Component = component;
                Flags = flags;
            }

            public ComponentType Component { get; }

            public TermFlags Flags { get; }
        }
    }
}
