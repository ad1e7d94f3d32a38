#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>
    /// The part of a restore that falls to C#: the components that hold references now, or did when they were saved.
    /// Their values are all made before the world is touched, so that any of them can still refuse the save.
    /// </summary>
    internal sealed unsafe class Restoration : IDisposable
    {
        private readonly World world;
        private readonly Conversion conversion;
        private readonly Dictionary<string, Target?> targets = new Dictionary<string, Target?>();

        /// <summary>The values of components that have become plain data.</summary>
        private readonly List<PlainValue> plainValues = new List<PlainValue>();

        public Restoration(World world, RestoreOptions options)
        {
            this.world = world;
            conversion = new Conversion((options & RestoreOptions.AllowLoss) != 0);
        }

        public IEnumerable<string> Notes => conversion.Notes;

        /// <summary>Reads pairs of nodes: a component's name, and a list of each entity and its value.</summary>
        public void Read(ReadOnlySpan<byte> nodes)
        {
            for (var components = new SavedValue.Children(nodes); components.MoveNext();)
            {
                // An unknown component is the native library's to refuse or to note.
                Target? target = TargetOf(components.Current.Text);
                if (components.MoveNext() && target != null)
                {
                    ReadValues(target, components.Current);
                }
            }
        }

        /// <summary>Follows the native restore. No hook runs.</summary>
        public void Apply()
        {
            world.Pools.All.ForEach(pool => pool.UsesPrepared = true);
            world.CatchUpPools();
            Dispose();
            world.Pools.All.ForEach(pool => pool.WriteMirrors());
            foreach (PlainValue value in plainValues.Where(value => value.Store.Find(value.Entity) != null))
            {
                fixed (byte* bytes = value.Bytes)
                {
                    Errors.Check(Native.tks_set(world.Handle, value.Entity.Bits, value.Store.Id, bytes, (nuint)value.Bytes.Length));
                }
            }
        }

        public void Dispose() => world.Pools.All.ForEach(pool => pool.DiscardPrepared());

        private Target? TargetOf(string name)
        {
            if (!targets.TryGetValue(name, out Target? target))
            {
                Store? store = world.Stores.FirstOrDefault(store => store.Type.Name == name) ?? world.Stores.FirstOrDefault(store => Array.IndexOf(store.Type.FormerNames, name) >= 0);
                targets[name] = target = store == null ? null : new Target(store);
            }

            return target;
        }

        private void ReadValues(Target target, SavedValue values)
        {
            ComponentType type = target.Store.Type;
            for (SavedValue.Children items = values.GetEnumerator(); items.MoveNext();)
            {
                Entity entity = items.Current.Kind == FieldKind.Entity ? MemoryMarshal.Read<Entity>(items.Current.Payload) : Entity.Null;
                if (entity.IsNull || !items.MoveNext())
                {
                    throw new TickstoneException(ErrorKind.Corrupt, $"The saved values of '{type}' are not pairs of an entity and a value.");
                }

                conversion.Begin(type.Name, entity);
                if (target.Store.Pool is ManagedPool pool)
                {
                    pool.Prepare(entity, items.Current, conversion);
                    continue;
                }

                byte[] bytes = new byte[type.Size];
                type.Default.CopyTo(bytes, 0);
                ValueSaver.Load(target.Layout, bytes, items.Current, conversion);
                if (bytes.Length > 0)
                {
                    plainValues.Add(new PlainValue(target.Store, entity, bytes));
                }
            }
        }

        private sealed class Target
        {
            public Target(Store store) => (Store, Layout) = (store, FieldType.Struct(store.Type.Size, store.Type.Fields.ToArray()));

            public Store Store { get; }

            public FieldType Layout { get; }
        }

        private sealed class PlainValue
        {
            public PlainValue(Store store, Entity entity, byte[] bytes) => (Store, Entity, Bytes) = (store, entity, bytes);

            public Store Store { get; }

            public Entity Entity { get; }

            public byte[] Bytes { get; }
        }
    }
}
