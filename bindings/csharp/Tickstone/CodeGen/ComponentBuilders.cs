#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickstone.CodeGen
{
    /// <summary>Calls a component's OnRep method.</summary>
    public delegate void ReplicatedHook<T>(in T old, ref T value, Entity entity, World world);

    /// <summary>Calls a component's OnLoad, OnRelease or OnPostWrite method.</summary>
    public delegate void LifetimeHook<T>(ref T value, Entity entity, World world);

    /// <summary>What the descriptions of all components share.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public abstract class ComponentBuilder<T>
        where T : IEcsComponent
    {
        private readonly List<string> formerNames = new List<string>();
        private readonly Dictionary<string, ReplicatedHook<T>> hooks = new Dictionary<string, ReplicatedHook<T>>();

        private LifetimeHook<T>? onPostWrite;

        private protected ComponentBuilder(string name, Storage storage)
        {
            Name = name;
            Storage = storage;
        }

        /// <summary>Whether it is <see cref="NetworkableAttribute">[Networkable]</see>.</summary>
        public bool IsNetworkable { get; set; }

        /// <summary>Whether it is a <see cref="NetInputAttribute">[NetInput]</see>.</summary>
        public bool IsInput { get; set; }

        private protected string Name { get; }

        private protected Storage Storage { get; }

        /// <summary>Also reads the component from saves that call it this.</summary>
        public void AddFormerName(string name) => formerNames.Add(name);

        /// <summary>Connects the hook of a networked member.</summary>
        public void OnReplicated(string member, ReplicatedHook<T> hook) => hooks[member] = hooks.GetValueOrDefault(member) + hook;

        /// <summary>Connects the hook that runs on the server after each snapshot.</summary>
        public void OnPostWrite(LifetimeHook<T> hook) => onPostWrite += hook;

        private protected ComponentType Complete(ComponentType<T> type, ValueField[] fields)
        {
            type.Fields = fields;
            type.IsInput = IsInput;
            type.OnPostWrite = onPostWrite;
            type.Replicator = IsNetworkable && Storage == Storage.Singleton ? new ReplicatorDescription { AlwaysRelevant = true, Predicted = false } : null;
            type.FormerNames = formerNames.ToArray();
            type.OnReplicated = new ReplicatedHook<T>?[fields.Length];
            var hooked = new List<int>();
            for (int index = 0; index < fields.Length; index++)
            {
                if (hooks.TryGetValue(fields[index].Name, out type.OnReplicated[index]!))
                {
                    hooked.Add(index);
                }
            }

            type.HookedFields = hooked;
            return type;
        }
    }

    /// <summary>Describes a component without references, or a buffer's element.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public sealed class ValueComponentBuilder<T> : ComponentBuilder<T>
        where T : unmanaged, IEcsComponent
    {
        private readonly List<ValueField> fields = new List<ValueField>();
        private byte[] initial = Array.Empty<byte>();

        /// <summary>Starts a description.</summary>
        public ValueComponentBuilder(string name, Storage storage)
            : base(name, storage)
        {
        }

        /// <summary>Adds a field.</summary>
        public void Add(ValueField field) => fields.Add(field);

        /// <summary>Sets the value that the component has when none is given.</summary>
        public void StartAs(T value) => initial = Raw.Bytes(ref value).ToArray();

        /// <summary>Ends the description.</summary>
        public unsafe ComponentType Build()
        {
            var type = new ValueComponentType<T>(Name, Storage) { IsBuffer = typeof(IBufferElement).IsAssignableFrom(typeof(T)) };
            if (fields.Count > 0)
            {
                type.Size = sizeof(T);
                type.Alignment = Offsets.AlignmentOf<T>();
                type.Default = initial;
            }

            return Complete(type, fields.ToArray());
        }
    }

    /// <summary>Describes a class, or a struct that holds references.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public sealed class ManagedComponentBuilder<T> : ComponentBuilder<T>
        where T : IManagedComponent
    {
        private readonly List<ManagedField<T>> fields = new List<ManagedField<T>>();
        private readonly Func<T> create;
        private LifetimeHook<T>? onLoad;
        private LifetimeHook<T>? onRelease;

        /// <summary>Starts a description.</summary>
        public ManagedComponentBuilder(string name, Storage storage, Func<T> create)
            : base(name, storage) => this.create = create;

        /// <summary>Adds a member.</summary>
        public void Add(ManagedField<T> field) => fields.Add(field);

        /// <summary>Connects the hook that runs when an entity has gained a value.</summary>
        public void OnLoad(LifetimeHook<T> hook) => onLoad += hook;

        /// <summary>Connects the hook that runs when an entity has lost a value.</summary>
        public void OnRelease(LifetimeHook<T> hook) => onRelease += hook;

        /// <summary>Ends the description.</summary>
        public ComponentType Build()
        {
            var type = new ManagedComponentType<T>(Name, Storage, new ObjectShape<T>(create, fields.ToArray(), isComponent: true), onLoad, onRelease);
            return Complete(type, type.NativeFields().ToArray());
        }
    }
}
