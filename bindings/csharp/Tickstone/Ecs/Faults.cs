#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Tickstone
{
    /// <summary>Holds the exceptions of users' code until the world has finished what it was doing.</summary>
    internal sealed class Faults
    {
        private readonly List<object> sources = new List<object>();
        private readonly List<Exception> exceptions = new List<Exception>();

        /// <summary>Keeps the first exception of each system or hook, since a broken one throws for every entity and tick.</summary>
        public void Add(object source, Exception exception)
        {
            if (!sources.Contains(source))
            {
                sources.Add(source);
                exceptions.Add(exception);
            }
        }

        /// <summary>Runs an action, if there is one, and keeps what it throws.</summary>
        public void Guard(object source, Action? action)
        {
            try
            {
                action?.Invoke();
            }
            catch (Exception fault)
            {
                Add(source, fault);
            }
        }

        public void ThrowIfAny()
        {
            if (exceptions.Count == 0)
            {
                return;
            }

            Exception thrown = exceptions.Count == 1 ? exceptions[0] : new AggregateException("Several systems, hooks or timers threw.", exceptions);
            sources.Clear();
            exceptions.Clear();
            ExceptionDispatchInfo.Capture(thrown).Throw();
        }
    }
}
