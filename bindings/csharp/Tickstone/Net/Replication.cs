#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Registers a world's networked types with the native library, and does the C# part of sending and receiving them.</summary>
    internal sealed unsafe class Replication
    {
        private readonly World world;
        private readonly HashSet<Store> registered = new HashSet<Store>();

        /// <summary>The pools whose components some replicator sends.</summary>
        private readonly List<ManagedPool> mirrored = new List<ManagedPool>();

        /// <summary>For each replicator and each of its components with an OnPostWrite, the entities to call it for.</summary>
        private readonly List<(Store Store, Query Holders)> postWrites = new List<(Store, Query)>();

        public Replication(World world) => this.world = world;

        /// <summary>The handlers of each RPC and cue, by whether they are for a cancellation.</summary>
        public Dictionary<uint, Delegate?>[] Handlers { get; } = { new Dictionary<uint, Delegate?>(), new Dictionary<uint, Delegate?>() };

        /// <summary>Registers the types that the world has gained since the last call. It must not have a server or client.</summary>
        public void Register()
        {
            if (registered.Count == world.StoreCount)
            {
                return;
            }

            foreach (Store store in world.Stores.Where(store => !registered.Contains(store)).ToArray())
            {
                using var arena = new NativeArena();
                if (store.Type.Replicator is ReplicatorDescription replicator)
                {
                    RegisterReplicator(store, replicator, arena);
                }
                else if (store.Type.Rpc is TksRpcDesc rpc)
                {
                    (rpc.size, rpc.component) = ((uint)sizeof(TksRpcDesc), store.Id);
                    Errors.Check(Native.tks_rpc_register(world.Handle, &rpc));
                }
                else if (store.Type.IsInput)
                {
                    string[] pulses = store.Type.Fields.Where(field => field.Pulse).Select(field => field.Name).ToArray();
                    var input = new TksInputDesc { size = (uint)sizeof(TksInputDesc), component = store.Id, pulses = arena.Texts(pulses), pulse_count = (nuint)pulses.Length };
                    Errors.Check(Native.tks_input_register(world.Handle, &input));
                }

                registered.Add(store);
            }

            world.HandleSteps(Native.TKS_STEP_REPLICATED, ReadChanges);
            world.HandleSteps(Native.TKS_STEP_RPCS, Deliver);
            world.HandleSteps(Native.TKS_STEP_PRE_WRITE, WriteValues);
            world.HandleSteps(Native.TKS_STEP_POST_WRITE, postWrites.Count > 0 ? RaisePostWrite : (StepHandler?)null);
        }

        public void WriteMirrors()
        {
            foreach (ManagedPool pool in mirrored)
            {
                pool.WriteMirrors();
            }
        }

        public void ReadMirrors()
        {
            foreach (ManagedPool pool in mirrored)
            {
                pool.ReadMirrors();
            }
        }

        private void RegisterReplicator(Store marker, ReplicatorDescription replicator, NativeArena arena)
        {
            Store[] stores = replicator.Components.Select(world.StoreOf).Append(marker).ToArray();
            TksOverride* overrides = arena.Allocate<TksOverride>(replicator.Overrides.Count);
            for (int index = 0; index < replicator.Overrides.Count; index++)
            {
                (uint kind, ComponentType component, string member, int value) = replicator.Overrides[index];
                overrides[index] = new TksOverride { size = (uint)sizeof(TksOverride), kind = kind, component = world.StoreOf(component).Id, field = arena.Text(member), value = (uint)value };
            }

            var desc = new TksReplicatorDesc
            {
                size = (uint)sizeof(TksReplicatorDesc),
                flags = (replicator.Predicted ?? world.HasPredictedSystems ? Native.TKS_REPLICATOR_PREDICTED : 0) | (replicator.AlwaysRelevant ? Native.TKS_REPLICATOR_ALWAYS_RELEVANT : 0),
                marker = marker.Id,
                priority = (uint)replicator.Priority,
                components = arena.Copy<uint>(stores.Select(store => store.Id).ToArray()),
                component_count = (nuint)stores.Length,
                capacity = (nuint)replicator.Capacity,
                overrides = overrides,
                override_count = (nuint)replicator.Overrides.Count,
            };
            Errors.Check(Native.tks_replicator_register(world.Handle, &desc));
            foreach (Store store in stores)
            {
                if (store.Pool != null || store.Type.HookedFields.Count > 0)
                {
                    Errors.Check(Native.tks_watch_changes(world.Handle, store.Id));
                }

                if (store.Pool != null && !mirrored.Contains(store.Pool))
                {
                    mirrored.Add(store.Pool);
                }

                if (store.Type.HasPostWrite)
                {
                    postWrites.Add((store, new Query(world, Term.Merge(Term.Merge(Array.Empty<Term>(), marker, TermFlags.None), store, TermFlags.None))));
                }
            }
        }

        private Formatter FormatterOf(uint replicator, Store store) => world.StoreOf(replicator)!.Type.Replicator!.Formatters[store.Type];

        private void WriteValues(TksStep step)
        {
            WriteMirrors();
            foreach (TksFormatJob job in new ReadOnlySpan<TksFormatJob>(step.items, (int)step.count))
            {
                Store store = world.StoreOf(job.component)!;
                Formatter formatter = FormatterOf(job.replicator, store);
                try
                {
                    formatter.Write(store, Entity.FromBits(job.entity), job.words);
                }
                catch (Exception fault)
                {
                    world.Faults.Add(formatter, fault);
                }
            }
        }

        private void RaisePostWrite(TksStep step)
        {
            foreach ((Store store, Query holders) in postWrites)
            {
                foreach (Batch batch in holders)
                {
                    foreach (Entity entity in batch.Entities)
                    {
                        try
                        {
                            store.Type.RaisePostWrite(store, entity);
                        }
                        catch (Exception fault)
                        {
                            world.Faults.Add(store, fault);
                        }
                    }
                }
            }
        }

        /// <summary>Finishes every value before any hook runs, so that a hook finds the entities that it refers to complete.</summary>
        private void ReadChanges(TksStep step)
        {
            var changes = new ReadOnlySpan<TksChange>(step.items, (int)step.count);
            for (int pass = 0; pass < 2; pass++)
            {
                foreach (ref readonly TksChange change in changes)
                {
                    if (world.StoreOf(change.component) is not Store store)
                    {
                        continue;
                    }

                    try
                    {
                        if (pass == 0)
                        {
                            Finish(store, change);
                        }
                        else
                        {
                            Announce(store, change);
                        }
                    }
                    catch (Exception fault)
                    {
                        world.Faults.Add(store, fault);
                    }
                }
            }
        }

        private void Finish(Store store, in TksChange change)
        {
            var entity = Entity.FromBits(change.entity);
            if (change.words == null)
            {
                store.Pool?.ReadMirror(entity);
            }
            else if (store.Find(entity) != null)
            {
                FormatterOf(change.replicator, store).Read(store, entity, change.words);
                store.Pool?.WriteMirror(entity);
            }
        }

        private void Announce(Store store, in TksChange change)
        {
            var entity = Entity.FromBits(change.entity);
            if (change.kind is Native.TKS_CHANGE_SPAWNED or Native.TKS_CHANGE_DESPAWNED)
            {
                (world.Net as Follower)?.Announce(entity, store.Type, isSpawn: change.kind == Native.TKS_CHANGE_SPAWNED);
                return;
            }

            var old = new ReadOnlySpan<byte>(change.old_value, (int)change.old_size);
            for (int index = 0; change.kind != Native.TKS_CHANGE_REMOVED && index < store.Type.HookedFields.Count; index++)
            {
                int field = store.Type.HookedFields[index];
                (int offset, int size) = (store.Type.Fields[field].Offset, store.Type.Fields[field].Type.Size);
                byte* value = store.Find(entity);
                if (value != null && !old.Slice(offset, size).SequenceEqual(new ReadOnlySpan<byte>(value + offset, size)))
                {
                    store.Type.RaiseReplicated(store, entity, field, old);
                }
            }
        }

        private void Deliver(TksStep step)
        {
            foreach (ref readonly TksRpcCall call in new ReadOnlySpan<TksRpcCall>(step.items, (int)step.count))
            {
                Store store = world.StoreOf(call.component)!;
                try
                {
                    world.CloseAllQueries();
                    store.Type.RaiseCall(world, call, Handlers[call.flags & Native.TKS_CALL_CANCELLED].GetValueOrDefault(call.component));
                }
                catch (Exception fault)
                {
                    world.Faults.Add(store, fault);
                }
            }
        }
    }
}
