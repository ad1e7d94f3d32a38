#nullable enable
using System;

namespace Tickstone
{
    /// <summary>A copy of one stored component of any type, or the knowledge that there is none.</summary>
    public abstract class StoredSlot
    {
        private protected StoredSlot()
        {
        }

        /// <summary>Whether the key has the component.</summary>
        public bool HasValue { get; private protected set; }

        /// <summary>The value as an object, or null.</summary>
        internal abstract IEcsComponent? Boxed { get; set; }

        internal abstract void Load(ReadOnlySpan<byte> bytes);

        /// <summary>The bytes that the native library takes, or null if there is no value.</summary>
        internal abstract byte[]? Save();
    }

    /// <summary>A parameter of a service's system for a component that it only reads, and can do without.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public abstract class ReadOnlyStored<T> : StoredSlot
        where T : IEcsComponent
    {
        private T held = default!;

        private protected ReadOnlyStored()
        {
        }

        /// <summary>The value. Throws if there is none.</summary>
        public ref readonly T Value => ref Held;

        internal override IEcsComponent? Boxed
        {
            get => HasValue ? held : (IEcsComponent?)null;
            set => Put(value != null, value == null ? default! : (T)value);
        }

        private protected ref T Held
        {
            get
            {
                if (!HasValue)
                {
                    throw new TickstoneException(ErrorKind.NotFound, $"The key has no '{typeof(T).Name}'. Test HasValue first.");
                }

                return ref held;
            }
        }

        /// <summary>The value, or else a new one with the component's defaults.</summary>
        public T GetValueOrDefault() => HasValue ? held : TypeOf<T>.Type.CreateDefault();

        internal override void Load(ReadOnlySpan<byte> bytes) => Put(true, TypeOf<T>.Type.FromStored(bytes));

        internal override byte[]? Save() => !HasValue ? null
            : held == null ? throw new TickstoneException(ErrorKind.InvalidArgument, $"A '{typeof(T).Name}' cannot be null. To remove it, take a Stored<{typeof(T).Name}>.")
            : TypeOf<T>.Type.ToStored(ref held);

        private protected void Put(bool exists, T value) => (HasValue, held) = (exists, value);
    }

    /// <summary>A parameter of a service's system for a component that it may create, change or remove.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public sealed class Stored<T> : ReadOnlyStored<T>
        where T : IEcsComponent
    {
        internal Stored()
        {
        }

        /// <summary>The value, for changing. Throws if there is none.</summary>
        public new ref T Value => ref Held;

        /// <summary>The value, which is created with the component's defaults if there is none.</summary>
        public ref T GetOrCreate()
        {
            Set(GetValueOrDefault());
            return ref Held;
        }

        /// <summary>Creates or replaces the value.</summary>
        public void Set(T value) => Put(true, value);

        /// <summary>Removes the component, if the key has it.</summary>
        public void Remove() => Put(false, default!);
    }

    /// <summary>A stored component as it was when it was read. Changing it stores nothing.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public sealed class StoredCopy<T> : ReadOnlyStored<T>
        where T : IEcsComponent
    {
        internal StoredCopy(ulong version) => Version = version;

        /// <summary>How often it had been changed. Give this to <see cref="Service.Write{T}"/> so as to overwrite no later change.</summary>
        public ulong Version { get; }
    }

    /// <summary>Values with references, as the trees that a service keeps.</summary>
    internal static class StoredTree
    {
        public static byte[] Save<T>(CodeGen.FieldShape<T> shape, ref T value)
        {
            var writer = new SaveWriter();
            shape.Save(ref value, writer);
            return writer.Written.ToArray();
        }

        /// <summary>Reads a tree over a default value. What does not fit is an error, never cut.</summary>
        public static T Load<T>(CodeGen.FieldShape<T> shape, T value, ReadOnlySpan<byte> tree, string name)
        {
            if (tree.IsEmpty || !SavedValue.IsWellFormed(tree))
            {
                throw new TickstoneException(ErrorKind.Corrupt, $"What is stored for '{name}' is not a value of it.");
            }

            var conversion = new Conversion(allowsLoss: false);
            conversion.Begin(name, Entity.Null);
            shape.Load(ref value, new SavedValue(tree), conversion);
            return value;
        }
    }
}
