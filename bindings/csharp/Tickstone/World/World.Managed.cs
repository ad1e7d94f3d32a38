#nullable enable
using System.Runtime.CompilerServices;

// Keeps the pools of class components in step with the native world.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private readonly PoolSet pools = new PoolSet();
        private ulong eventsSeen;
        private bool areHooksRunning;

        internal PoolSet Pools => pools;

        /// <summary>Follows every native call that may have changed the structure: checks its status, and brings the pools up to date.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal void Settle(int status)
        {
            Errors.Check(status);
            if (*view->event_count != eventsSeen || pools.Played.Count != 0)
            {
                SettlePools();
            }
        }

        /// <summary>Gives each entity the managed values that it has gained, and takes those that it has lost. No hook runs.</summary>
        internal void CatchUpPools()
        {
            eventsSeen = *view->event_count;
            pools.CatchUp(handle, Faults);
            if (!IsDeferring)
            {
                pools.UnstagePlayed();
            }
        }

        /// <summary>Catches up, and runs the hooks that are due. What a hook causes, the loop that called it sees to.</summary>
        internal void SettlePools()
        {
            if (pools.All.Count == 0)
            {
                eventsSeen = *view->event_count;
                return;
            }

            Hold();
            bool isOutermost = !areHooksRunning;
            try
            {
                areHooksRunning = true;
                CatchUpPools();
                while (isOutermost && pools.RunHooks(Faults))
                {
                }
            }
            finally
            {
                areHooksRunning = !isOutermost;
                Release();
            }
        }

        /// <summary>Removes every managed component, so that its OnRelease sees the world as it would after any other removal.</summary>
        private void ReleaseManagedValues()
        {
            // A hook may add more, but one that always does must not keep the world alive.
            const int MostRounds = 16;
            for (int round = 0; round < MostRounds && pools.All.Exists(pool => !pool.IsEmpty); round++)
            {
                pools.All.ForEach(pool => pool.RemoveAll());
                SettlePools();
            }
        }
    }
}
