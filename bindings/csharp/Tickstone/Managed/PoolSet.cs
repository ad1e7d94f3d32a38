#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A world's pools, and the native events that keep each in step with its component.</summary>
    internal sealed unsafe class PoolSet
    {
        private readonly List<Subscription> subscriptions = new List<Subscription>();
        private readonly PlaceholderResolver resolver = new PlaceholderResolver();
        private Subscription? resolutions;

        public List<ManagedPool> All { get; } = new List<ManagedPool>();

        public Copies Copies { get; } = new Copies();

        /// <summary>The staged values of commands that the native library has taken, and may not have played yet.</summary>
        public List<Ticket> Played { get; } = new List<Ticket>();

        /// <summary>Subscribes to a newly registered store, if the pools need its events.</summary>
        public void Follow(ulong world, Store store)
        {
            if (store.Pool != null)
            {
                subscriptions.Add(new Subscription(world, store));
                All.Add(store.Pool);
            }
            else if (store.Type.Type == typeof(Resolution))
            {
                resolutions = new Subscription(world, store);
            }
        }

        /// <summary>Attaches and detaches values as the events since the last call say. No hook runs.</summary>
        public void CatchUp(ulong world, Faults faults)
        {
            while (resolutions != null && resolutions.TryRead(world, out TksEvents answers))
            {
                resolver.Apply(resolutions.Store.World, answers);
            }

            bool hasCopies = false;
            for (int index = 0; index < All.Count; index++)
            {
                while (subscriptions[index].TryRead(world, out TksEvents events))
                {
                    if (!hasCopies && All[index].Store.Type.HasManagedEntities)
                    {
                        hasCopies = true;
                        Copies.Take(world);
                    }

                    Apply(All[index], events, faults);
                }
            }
        }

        public void UnstagePlayed()
        {
            foreach (Ticket ticket in Played)
            {
                ticket.Pool.Unstage(ticket.Number);
            }

            Played.Clear();
        }

        /// <summary>Runs the hooks that are due, and returns whether there were any.</summary>
        public bool RunHooks(Faults faults)
        {
            bool any = false;
            for (int index = 0; index < All.Count; index++)
            {
                any |= All[index].RunHooks(faults);
            }

            return any;
        }

        public void Trim(bool now)
        {
            Copies.Trim(now);
            foreach (ManagedPool pool in All)
            {
                pool.Trim(now);
            }
        }

        private static void Apply(ManagedPool pool, TksEvents events, Faults faults)
        {
            int size = pool.Store.Type.Size;
            for (nuint index = 0; index < events.count; index++)
            {
                Entity entity = Entity.FromBits(events.events[index].entity);
                try
                {
                    if (events.events[index].kind == Native.TKS_EVENT_ADDED)
                    {
                        pool.Attach(entity, new ReadOnlySpan<byte>((byte*)events.values + (index * (nuint)size), size));
                    }
                    else if (events.events[index].kind == Native.TKS_EVENT_REMOVED)
                    {
                        pool.Detach(entity);
                    }
                }
                catch (Exception fault)
                {
                    // A constructor or an accessor threw. An entity must not keep a component that has no object.
                    faults.Add(pool, fault);
                    _ = Native.tks_remove(pool.Store.World.Handle, entity.Bits, pool.Store.Id);
                }
            }
        }

        private sealed class Subscription
        {
            private readonly ulong observer;
            private ulong eventsSeen;
            private bool holdsBurst;

            public Subscription(ulong world, Store store)
            {
                ulong created;
                Errors.Check(Native.tks_observer_create(world, store.Id, &created));
                (observer, Store) = (created, store);
            }

            public Store Store { get; }

            public bool TryRead(ulong world, out TksEvents events)
            {
                TksEvents read = default;
                if (Store.View->event_count != eventsSeen || holdsBurst)
                {
                    eventsSeen = Store.View->event_count;
                    Errors.Check(Native.tks_observer_read(world, observer, &read));
                    holdsBurst = read.count > EventQueues.Burst;
                }

                events = read;
                return read.count != 0;
            }
        }
    }
}
