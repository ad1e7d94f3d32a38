#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Where a service keeps a component's values.</summary>
    public enum ComponentHome
    {
        /// <summary>In its database.</summary>
        Database = (int)Native.TKS_HOME_DATABASE,

        /// <summary>In this process alone, until they have been idle for <see cref="ServiceOptions.MaxIdle"/>.</summary>
        Transient = (int)Native.TKS_HOME_TRANSIENT,

        /// <summary>In the <see cref="ServiceOptions.HostStore"/>.</summary>
        Host = (int)Native.TKS_HOME_HOST,
    }

    /// <summary>A service's database, components and limits. Zero selects each default.</summary>
    public sealed class ServiceOptions
    {
        /// <summary>The path of an SQLite file, or a <c>postgresql://</c> URL. It may be empty if no component lives in a database.</summary>
        public string Database { get; set; } = "";

        /// <summary>Whether other processes write to the SQLite file, so that even reads must be checked. PostgreSQL always is.</summary>
        public bool Shared { get; set; }

        /// <summary>Chooses among the program's <see cref="ServiceSystemAttribute">[ServiceSystem]</see> types. The default is all.</summary>
        public Func<Type, bool>? Systems { get; set; }

        /// <summary>Loads and stores the components whose home is <see cref="ComponentHome.Host"/>.</summary>
        public IHostStore? HostStore { get; set; }

        /// <summary>How many threads run systems. The default is one for each processor.</summary>
        public int Threads { get; set; }

        /// <summary>The bytes of cached components above which idle ones are evicted. The default is 256 MiB.</summary>
        public long MemoryBudget { get; set; }

        /// <summary>How long an unused component stays. The default is ten minutes.</summary>
        public TimeSpan MaxIdle { get; set; }

        /// <summary>How long a request may wait to run, unless it says otherwise. The default is ten seconds.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>How long a request's id is remembered. The default is a day.</summary>
        public TimeSpan IdLifetime { get; set; }

        /// <summary>How many requests may be under way. The default is 10,000.</summary>
        public int MaxRequests { get; set; }

        /// <summary>How many may be under way for one component of one key. The default is 1,000.</summary>
        public int MaxRequestsPerComponent { get; set; }

        /// <summary>The largest value or remembered reply, in bytes. The default is 1 MiB.</summary>
        public int MaxValueSize { get; set; }

        internal Dictionary<ComponentType, ComponentHome> Homes { get; } = new Dictionary<ComponentType, ComponentHome>();

        /// <summary>Adds a component that no system names, or gives one another home than the database.</summary>
        public ServiceOptions Add<T>(ComponentHome home = ComponentHome.Database)
            where T : IEcsComponent
        {
            Homes[TypeOf<T>.Type] = home;
            return this;
        }
    }

    /// <summary>What one request may say about itself.</summary>
    public struct CallOptions
    {
        /// <summary>Makes it safe to retry: of all requests with this id, one is applied, and the others get its reply.</summary>
        public string? Id { get; set; }

        /// <summary>How long it may wait to run. The default is the service's.</summary>
        public TimeSpan Timeout { get; set; }
    }

    /// <summary>What a service has done since it was opened, and holds now.</summary>
    public readonly struct ServiceStats
    {
        private readonly TksServiceStats stats;

        internal ServiceStats(in TksServiceStats stats) => this.stats = stats;

        /// <summary>Requests that have ended.</summary>
        public long Requests => (long)stats.requests;

        /// <summary>Requests that were turned away as busy.</summary>
        public long Busy => (long)stats.busy;

        /// <summary>Components that a request found in memory.</summary>
        public long Hits => (long)stats.hits;

        /// <summary>Components that were asked of the database or the host. Requests that wait for one load count once.</summary>
        public long Loads => (long)stats.loads;

        /// <summary>Components that were dropped for their age or the budget.</summary>
        public long Evictions => (long)stats.evictions;

        /// <summary>Database transactions, each for a group of requests.</summary>
        public long Commits => (long)stats.commits;

        /// <summary>Times that a request ran again because another process had changed a component.</summary>
        public long Conflicts => (long)stats.conflicts;

        /// <summary>Requests that are under way.</summary>
        public long QueueDepth => (long)stats.queue_depth;

        /// <summary>Components in memory.</summary>
        public long Resident => (long)stats.resident;

        /// <summary>What they count against the budget.</summary>
        public long ResidentBytes => (long)stats.resident_bytes;

        /// <summary>The median seconds from a request to its reply, rounded up by at most an eighth.</summary>
        public double LatencyMedian => stats.latency_median;

        /// <summary>The seconds that 99% of requests stayed under, likewise.</summary>
        public double LatencyP99 => stats.latency_p99;
    }
}
