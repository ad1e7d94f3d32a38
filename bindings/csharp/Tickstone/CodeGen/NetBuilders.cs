#nullable enable
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone.CodeGen
{
    /// <summary>Calls the OnReceived or OnCancelled method of an RPC or a cue.</summary>
    public delegate void CallHook<T>(ref T value, Entity entity, World world, RpcInfo info);

    /// <summary>A replicator's Write method.</summary>
    public delegate void WriteWords<T>(in T value, ref WordWriter writer);

    /// <summary>A replicator's Read method.</summary>
    public delegate void ReadWords<T>(ref T value, ref WordReader reader);

    /// <summary>Describes a replicator.</summary>
    /// <typeparam name="T">The replicator.</typeparam>
    public sealed class ReplicatorBuilder<T>
        where T : IReplicator
    {
        private readonly ReplicatorDescription description = new ReplicatorDescription();
        private readonly string name;

        /// <summary>Starts a description.</summary>
        public ReplicatorBuilder(string name) => this.name = name;

        /// <inheritdoc cref="ReplicatorAttribute.Capacity"/>
        public int Capacity { get => description.Capacity; set => description.Capacity = value; }

        /// <inheritdoc cref="ReplicatorAttribute.Priority"/>
        public int Priority { get => description.Priority; set => description.Priority = value; }

        /// <inheritdoc cref="ReplicatorAttribute.Predicted"/>
        public bool? Predicted { get => description.Predicted; set => description.Predicted = value; }

        /// <inheritdoc cref="ReplicatorAttribute.AlwaysRelevant"/>
        public bool AlwaysRelevant { get => description.AlwaysRelevant; set => description.AlwaysRelevant = value; }

        /// <summary>Lists a component.</summary>
        public void Add<TComponent>()
            where TComponent : IEcsComponent => description.Components.Add(TypeOf<TComponent>.Type);

        /// <inheritdoc cref="ReplicatorOverrideAttribute.Accuracy"/>
        public void Accuracy<TComponent>(string member, int steps)
            where TComponent : IEcsComponent => Override<TComponent>(Native.TKS_OVERRIDE_ACCURACY, member, steps);

        /// <inheritdoc cref="ReplicatorOverrideAttribute.OwnerOnly"/>
        public void OwnerOnly<TComponent>(string member)
            where TComponent : IEcsComponent => Override<TComponent>(Native.TKS_OVERRIDE_OWNER_ONLY, member, 0);

        /// <inheritdoc cref="ReplicatorOverrideAttribute.Omit"/>
        public void Omit<TComponent>(string member)
            where TComponent : IEcsComponent => Override<TComponent>(Native.TKS_OVERRIDE_OMIT, member, 0);

        /// <inheritdoc cref="ReplicatorOverrideAttribute.Words"/>
        public void Format<TComponent>(int words, WriteWords<TComponent> write, ReadWords<TComponent> read)
            where TComponent : IEcsComponent
        {
            Override<TComponent>(Native.TKS_OVERRIDE_FORMAT, "", words);
            description.Formatters[TypeOf<TComponent>.Type] = new Formatter<TComponent>(words, write, read);
        }

        /// <summary>Ends the description.</summary>
        public ComponentType Build() => new ReplicatorType<T>(name) { Replicator = description };

        private void Override<TComponent>(uint kind, string member, int value)
            where TComponent : IEcsComponent => description.Overrides.Add((kind, TypeOf<TComponent>.Type, member, value));
    }

    /// <summary>Describes an RPC or a cue.</summary>
    /// <typeparam name="T">The RPC or cue.</typeparam>
    public sealed class RpcBuilder<T>
        where T : IRpc, new()
    {
        private readonly List<ManagedField<T>> fields = new List<ManagedField<T>>();
        private readonly string name;
        private readonly uint target;
        private CallHook<T>? onReceived;
        private CallHook<T>? onCancelled;

        /// <summary>Starts the description of an RPC or, with no target, of a cue.</summary>
        public RpcBuilder(string name, RpcTarget? target) => (this.name, this.target) = (name, (uint?)target ?? Native.TKS_RPC_CUE);

        /// <inheritdoc cref="RpcAttribute.Senders"/>
        public RpcSenders Senders { get; set; }

        /// <inheritdoc cref="RpcAttribute.Unreliable"/>
        public bool Unreliable { get; set; }

        /// <summary>Adds a member.</summary>
        public void Add(ManagedField<T> field) => fields.Add(field);

        /// <summary>Connects the hook that runs when a call arrives.</summary>
        public void OnReceived(CallHook<T> hook) => onReceived += hook;

        /// <summary>Connects the hook that runs when a cue proves mispredicted.</summary>
        public void OnCancelled(CallHook<T> hook) => onCancelled += hook;

        /// <summary>Ends the description.</summary>
        public ComponentType Build() => new RpcType<T>(name, new ObjectShape<T>(() => default!, fields.ToArray()), onReceived, onCancelled)
        {
            Rpc = new TksRpcDesc { target = target, senders = (uint)Senders, flags = Unreliable ? Native.TKS_RPC_UNRELIABLE : 0 },
        };
    }
}
