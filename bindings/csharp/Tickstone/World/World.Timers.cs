#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private TimerHandlers? timers;

        private TimerHandlers Timers => timers ??= new TimerHandlers(this);

        /// <summary>The nearest number of ticks to a time, and at least 1.</summary>
        public int TicksIn(double seconds) => seconds >= 0 && seconds * Time.TickRate < int.MaxValue
            ? Math.Max((int)Math.Round(seconds * Time.TickRate), 1)
            : throw new TickstoneException(ErrorKind.InvalidArgument, $"{seconds} seconds are no number of ticks that a timer can wait.");

        /// <summary>Sets a timer that carries a value to <see cref="OnTimer{T}"/>. It is saved, hashed and rolled back.</summary>
        public TimerId SetTimer<T>(Timing timing, in T payload)
            where T : unmanaged, IValueComponent
        {
            Store store = StoreOf<T>();
            T copy = payload;
            return SetTimer(timing, new TksTimerDesc { component = store.Id, payload = &copy, payload_size = (nuint)store.Type.Size });
        }

        /// <summary>
        /// Sets a timer that calls back with a context. With a static lambda it makes no garbage. It is left out of saves, hashes
        /// and rollbacks, and a restore cancels it.
        /// </summary>
        public TimerId SetTimer<TContext>(Timing timing, TContext context, Action<TContext> callback)
            where TContext : class?
        {
            _ = callback ?? throw new ArgumentNullException(nameof(callback));
            TimerId timer = SetTimer(timing, new TksTimerDesc { flags = Native.TKS_TIMER_TRANSIENT });
            Timers.Keep(timer, timing.Owner, context, callback);
            return timer;
        }

        /// <summary>Calls a handler for each timer that fires with this type of payload, in place of any earlier one. It may change the world in any way.</summary>
        public void OnTimer<T>(Action<T, DueTimer> handler)
            where T : unmanaged, IValueComponent
        {
            _ = handler ?? throw new ArgumentNullException(nameof(handler));
            Store store = StoreOf<T>();
            Timers.Handle(store, (payload, due) => handler(*store.As<T>(payload), due));
        }

        /// <summary>Ends a timer, even one that is due and has yet to fire. Returns whether it was active.</summary>
        public bool CancelTimer(TimerId timer)
        {
            byte wasActive;
            Errors.Check(Native.tks_timer_cancel(Handle, timer.Bits, &wasActive));
            timers?.Forget(timer);
            return wasActive != 0;
        }

        /// <summary>Gives an active timer a new interval, and starts its wait again.</summary>
        public void SetTimerInterval(TimerId timer, int ticks) => Errors.Check(Native.tks_timer_set_interval(Handle, timer.Bits, Timing.Checked(ticks)));

        /// <summary>The number of active timers. It looks at every one.</summary>
        public int CountTimers()
        {
            nuint count;
            Errors.Check(Native.tks_timer_count(Handle, &count));
            return (int)count;
        }

        /// <summary>Whether a timer has yet to fire.</summary>
        public bool IsTimerActive(TimerId timer) => TimerTicksLeft(timer) != null;

        /// <summary>The ticks until a timer fires, or null if it has ended.</summary>
        public long? TimerTicksLeft(TimerId timer)
        {
            byte isActive;
            ulong left;
            Errors.Check(Native.tks_timer_state(Handle, timer.Bits, &isActive, &left));
            return isActive != 0 ? (long)left : (long?)null;
        }

        private TimerId SetTimer(Timing timing, TksTimerDesc desc)
        {
            desc.size = (uint)sizeof(TksTimerDesc);
            desc.flags |= timing.Flags;
            desc.interval = timing.Interval;
            desc.owner = timing.Owner.Bits;
            ulong timer;
            Errors.Check(Native.tks_timer_set(Handle, &desc, &timer));
            return new TimerId(timer);
        }
    }
}
