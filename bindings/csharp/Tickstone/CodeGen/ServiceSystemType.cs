#nullable enable
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone.CodeGen
{
    /// <summary>What a service's system does with a component.</summary>
    public enum ServiceMode
    {
        /// <summary>It reads it, and is refused without it.</summary>
        Read = (int)Native.TKS_MODE_READ,

        /// <summary>It changes it, and is refused without it.</summary>
        Write = (int)Native.TKS_MODE_WRITE,

        /// <summary>It reads it, and can do without.</summary>
        Optional = (int)Native.TKS_MODE_OPTIONAL,

        /// <summary>It changes, removes or creates it.</summary>
        Create = (int)Native.TKS_MODE_CREATE,
    }

    /// <summary>Describes a <see cref="ServiceSystemAttribute">[ServiceSystem]</see>.</summary>
    public abstract class ServiceSystemType
    {
        private protected ServiceSystemType(string name) => Name = name;

        internal string Name { get; }

        internal List<ServiceAccess> Accesses { get; } = new List<ServiceAccess>();

        /// <summary>Declares the next slot.</summary>
        public void Access<T>(int key, ServiceMode mode)
            where T : IEcsComponent => Accesses.Add(new ServiceAccess(key, TypeOf<T>.Type, mode));
    }

    /// <summary>Describes a system with its reply.</summary>
    /// <typeparam name="TReply">What it returns.</typeparam>
    public sealed class ServiceSystemType<TReply> : ServiceSystemType
    {
        /// <summary>Starts a description. A system that returns nothing has no shape.</summary>
        public ServiceSystemType(string name, FieldShape<TReply>? reply)
            : base(name) => Reply = reply;

        internal FieldShape<TReply>? Reply { get; }
    }

    /// <summary>One run of a system: copies of its components, which are stored if it returns.</summary>
    public sealed unsafe class ServiceJob
    {
        private readonly TksWork work;
        private readonly IReadOnlyList<ServiceAccess> accesses;
        private readonly StoredSlot[] slots;

        internal ServiceJob(in TksWork work, IReadOnlyList<ServiceAccess> accesses)
        {
            (this.work, this.accesses, slots) = (work, accesses, new StoredSlot[accesses.Count]);
            for (int slot = 0; slot < slots.Length; slot++)
            {
                slots[slot] = ServiceWork.Load(accesses[slot].Type, work.values[slot]);
            }
        }

        /// <summary>The component in a slot.</summary>
        public Stored<T> Slot<T>(int slot)
            where T : IEcsComponent => (Stored<T>)slots[slot];

        /// <summary>The key of the component in a slot.</summary>
        public ServiceKey KeyOf(int slot) => NativeArena.Read(work.values[slot].key);

        internal void WriteChanges()
        {
            for (int slot = 0; slot < slots.Length; slot++)
            {
                if (accesses[slot].Mode is ServiceMode.Write or ServiceMode.Create)
                {
                    byte[]? bytes = slots[slot].Save();
                    fixed (byte* data = bytes)
                    {
                        Errors.Check(bytes == null ? Native.tks_work_remove(work.handle, (uint)slot) : Native.tks_work_set(work.handle, (uint)slot, data, (nuint)bytes.Length));
                    }
                }
            }
        }
    }

    internal readonly struct ServiceAccess
    {
        public ServiceAccess(int key, ComponentType type, ServiceMode mode) => (Key, Type, Mode) = (key, type, mode);

        public int Key { get; }

        public ComponentType Type { get; }

        public ServiceMode Mode { get; }
    }
}
