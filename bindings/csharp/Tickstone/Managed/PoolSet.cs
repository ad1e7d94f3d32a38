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

        public List<ManagedPool> All { get; } = new List<ManagedPool>();

        /// <summary>The staged values of commands that the native library has taken, and may not have played yet.</summary>
        public List<Ticket> Played { get; } = new List<Ticket>();

        public void Follow(ulong world, ManagedPool pool)
        {
            ulong observer;
            Errors.Check(Native.tks_observe(world, pool.Store.Id, &observer));
            subscriptions.Add(new Subscription { Observer = observer });
            All.Add(pool);
        }

        /// <summary>Attaches and detaches values as the events since the last call say. No hook runs.</summary>
        public void CatchUp(ulong world, Faults faults)
        {
            for (int index = 0; index < All.Count; index++)
            {
                Subscription subscription = subscriptions[index];
                ulong count = All[index].Store.View->event_count;
                if (count != subscription.EventsSeen)
                {
                    subscription.EventsSeen = count;
                    TksEvents events;
                    Errors.Check(Native.tks_read_events(world, subscription.Observer, &events));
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
            public ulong Observer;
            public ulong EventsSeen;
        }
    }
}
