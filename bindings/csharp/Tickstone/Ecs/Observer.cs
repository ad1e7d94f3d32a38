#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What happened to an entity's component.</summary>
    public enum EventKind
    {
        /// <summary>The entity gained it. Replacing an unmanaged value is no event; replacing an object removes one and adds another.</summary>
        Added = (int)Native.TKS_EVENT_ADDED,

        /// <summary>The entity lost it, or was destroyed.</summary>
        Removed = (int)Native.TKS_EVENT_REMOVED,

        /// <summary>It was disabled, and is now enabled.</summary>
        Enabled = (int)Native.TKS_EVENT_ENABLED,

        /// <summary>It was enabled, and is now disabled.</summary>
        Disabled = (int)Native.TKS_EVENT_DISABLED,
    }

    /// <summary>One thing that happened to an observed component.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public readonly struct ComponentEvent<T>
    {
        internal ComponentEvent(Entity entity, EventKind kind, T value)
        {
            Entity = entity;
            Kind = kind;
            Value = value;
        }

        /// <summary>The entity, which may be gone by now.</summary>
        public Entity Entity { get; }

        /// <summary>What happened.</summary>
        public EventKind Kind { get; }

        /// <summary>The value then: for a removal, the last one. It is the default for a buffer, or a component that holds references.</summary>
        public T Value { get; }
    }

    internal static class EventQueues
    {
        /// <summary>The native library keeps what a read returned until the next, so a read of more events than this is followed by another.</summary>
        public const int Burst = 1024;
    }

    /// <summary>One reader's queue of a component's events. They are read and not called back, so that handling one may change the world.</summary>
    /// <typeparam name="T">The component.</typeparam>
    public sealed unsafe class Observer<T> : IDisposable
        where T : IEcsComponent
    {
        private readonly Store store;
        private ulong handle;
        private ulong eventsSeen;
        private ComponentEvent<T>[] taken = Array.Empty<ComponentEvent<T>>();

        internal Observer(Store store)
        {
            ulong observer;
            Errors.Check(Native.tks_observer_create(store.World.Handle, store.Id, &observer));
            this.store = store;
            handle = observer;
            eventsSeen = store.View->event_count;
        }

        /// <summary>Takes the events since the last read, oldest first. The next read overwrites them.</summary>
        public ReadOnlySpan<ComponentEvent<T>> Read()
        {
            ulong world = handle != 0 ? store.World.Handle : throw new ObjectDisposedException(nameof(Observer<T>));
            if (store.View->event_count == eventsSeen)
            {
                return default;
            }

            TksEvents events;
            Errors.Check(Native.tks_observer_read(world, handle, &events));
            eventsSeen = store.View->event_count;
            int count = checked((int)events.count);
            const int AlwaysKept = 4096;
            if (count > taken.Length || (taken.Length > AlwaysKept && count < taken.Length / 64))
            {
                taken = new ComponentEvent<T>[Math.Max(count + (count / 2), 16)];
            }

            var type = (ComponentType<T>)store.Type;
            for (int index = 0; index < count; index++)
            {
                TksEvent* next = events.events + index;
                taken[index] = new ComponentEvent<T>(Entity.FromBits(next->entity), (EventKind)next->kind, type.FromNative((byte*)events.values + ((long)index * type.Size)));
            }

            Errors.Check(count > EventQueues.Burst ? Native.tks_observer_read(world, handle, &events) : Native.TKS_OK);
            return taken.AsSpan(0, count);
        }

        /// <summary>Stops the queueing.</summary>
        public void Dispose()
        {
            if (handle != 0 && !store.World.IsDisposed)
            {
                Errors.Check(Native.tks_observer_destroy(store.World.Handle, handle));
            }

            handle = 0;
        }
    }
}
