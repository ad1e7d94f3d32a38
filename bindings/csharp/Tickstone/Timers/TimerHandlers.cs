#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What a world's timers call when they fire.</summary>
    internal sealed unsafe class TimerHandlers
    {
        private readonly World world;
        private readonly Dictionary<uint, PayloadHandler> byPayload = new Dictionary<uint, PayloadHandler>();
        private readonly Dictionary<ulong, Callback> callbacks = new Dictionary<ulong, Callback>();
        private readonly List<ulong> orphans = new List<ulong>();

        public TimerHandlers(World world)
        {
            this.world = world;
            world.HandleSteps(Native.TKS_STEP_TIMERS, _ => FireDue());
        }

        public delegate void PayloadHandler(byte* payload, DueTimer due);

        public void Handle(Store payload, PayloadHandler handler) => byPayload[payload.Id] = handler;

        public void Keep<TContext>(TimerId timer, Entity owner, TContext context, Action<TContext> callback)
            where TContext : class? =>
            callbacks[timer.Bits] = new Callback { Owner = owner, Context = context, Target = callback, Invoke = Invoker<TContext>.Instance };

        public void Forget(TimerId timer) => callbacks.Remove(timer.Bits);

        public void ForgetCallbacks() => callbacks.Clear();

        /// <summary>Lets go of the contexts of timers that have died with their owners.</summary>
        public void Trim()
        {
            foreach (KeyValuePair<ulong, Callback> entry in callbacks)
            {
                if (!entry.Value.Owner.IsNull && !world.IsAlive(entry.Value.Owner))
                {
                    orphans.Add(entry.Key);
                }
            }

            foreach (ulong timer in orphans)
            {
                callbacks.Remove(timer);
            }

            orphans.Clear();
        }

        private void FireDue()
        {
            while (true)
            {
                TksDueTimer due;
                world.CloseAllQueries();
                Errors.Check(Native.tks_timer_next_due(world.Handle, &due));
                if (due.timer == 0)
                {
                    return;
                }

                Fire(due);
            }
        }

        private void Fire(in TksDueTimer due)
        {
            object source = this;
            try
            {
                if (byPayload.TryGetValue(due.component, out PayloadHandler? handler))
                {
                    source = handler;
                    handler((byte*)due.payload, new DueTimer(new TimerId(due.timer), Entity.FromBits(due.owner)));
                }
                else if ((due.flags & Native.TKS_TIMER_LOOPING) != 0 ? callbacks.TryGetValue(due.timer, out Callback callback) : callbacks.Remove(due.timer, out callback))
                {
                    source = callback.Target;
                    callback.Invoke(callback.Target, callback.Context);
                }
            }
            catch (Exception fault)
            {
                world.Faults.Add(source, fault);
            }
        }

        private struct Callback
        {
            public Entity Owner;
            public object? Context;
            public Delegate Target;
            public Action<Delegate, object?> Invoke;
        }

        /// <summary>Remembers a context's type without a closure for each timer.</summary>
        private static class Invoker<TContext>
            where TContext : class?
        {
            public static readonly Action<Delegate, object?> Instance = (target, context) => ((Action<TContext>)target)((TContext)context!);
        }
    }
}
