#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The components and systems of one service, numbered as the native library knows them.</summary>
    internal sealed unsafe class ServiceSchema
    {
        private readonly List<ServiceSystemType> systems = new List<ServiceSystemType>();
        private readonly Dictionary<Type, int> systemNumbers = new Dictionary<Type, int>();

        public ServiceSchema(ServiceOptions options)
        {
            foreach ((Type type, ServiceSystemType system) in TypeRegistry.ServiceSystems(options.Systems))
            {
                systemNumbers[type] = systems.Count;
                systems.Add(system);
            }

            Components = systems.SelectMany(system => system.Accesses).Select(access => access.Type).Concat(options.Homes.Keys).Distinct().ToList();
        }

        public List<ComponentType> Components { get; }

        public ServiceSystemType<TReply> SystemOf<TReply>(IServiceSystem<TReply> request, out int number) =>
            systemNumbers.TryGetValue(request.GetType(), out number)
                ? (ServiceSystemType<TReply>)systems[number]
                : throw new TickstoneException(ErrorKind.NotFound, $"The service has no system '{request.GetType()}'. See that ServiceOptions.Systems accepts it, and that its assembly is registered.");

        public int NumberOf(ComponentType type) => Components.IndexOf(type) is >= 0 and int number
            ? number
            : throw new TickstoneException(ErrorKind.NotFound, $"The service has no '{type}', because none of its systems names it. Call ServiceOptions.Add<{type.Type.Name}>().");

        public ulong Open(ServiceOptions options)
        {
            using var arena = new NativeArena();
            var desc = new TksServiceDesc
            {
                size = (uint)sizeof(TksServiceDesc),
                flags = options.Shared ? Native.TKS_SERVICE_SHARED : 0,
                database = arena.Text(options.Database),
                components = arena.Copy<TksStoredDesc>(Components.Select(type => Describe(type, options, arena)).ToArray()),
                component_count = (nuint)Components.Count,
                systems = arena.Copy<TksServiceSystemDesc>(systems.Select(system => Describe(system, arena)).ToArray()),
                system_count = (nuint)systems.Count,
                memory_budget = Amount(options.MemoryBudget, nameof(options.MemoryBudget)),
                max_idle = ServiceWork.Seconds(options.MaxIdle),
                timeout = ServiceWork.Seconds(options.Timeout),
                id_lifetime = ServiceWork.Seconds(options.IdLifetime),
                max_requests = (uint)Amount(options.MaxRequests, nameof(options.MaxRequests)),
                max_requests_per_component = (uint)Amount(options.MaxRequestsPerComponent, nameof(options.MaxRequestsPerComponent)),
                max_value_size = (uint)Amount(options.MaxValueSize, nameof(options.MaxValueSize)),
            };
            ulong handle;
            Errors.Check(Native.tks_service_open(&desc, &handle));
            return handle;
        }

        public static ulong Amount(long value, string name) =>
            value >= 0 ? (ulong)value : throw new TickstoneException(ErrorKind.InvalidArgument, $"ServiceOptions.{name} is {value}, and cannot be negative.");

        private static TksStoredDesc Describe(ComponentType type, ServiceOptions options, NativeArena arena)
        {
            ComponentHome home = options.Homes.GetValueOrDefault(type);
            string? fault = type.IsBuffer || !(type.IsManaged || typeof(IValueComponent).IsAssignableFrom(type.Type)) ? "is not a struct or class component"
                : home == ComponentHome.Host && options.HostStore == null ? "lives in the host's store, but ServiceOptions.HostStore is null"
                : home == ComponentHome.Database && type.HasManagedEntities ? "holds an entity, which means nothing outside its world. Store a key, or make the member [Transient]"
                : null;
            if (fault != null)
            {
                throw new TickstoneException(ErrorKind.InvalidArgument, $"'{type}' {fault}.");
            }

            TksComponentDesc* component = arena.Allocate<TksComponentDesc>(1);
            *component = NativeSchema.Describe(type, arena);
            return new TksStoredDesc
            {
                size = (uint)sizeof(TksStoredDesc),
                home = (uint)home,
                form = type.IsManaged ? Native.TKS_FORM_TREE : Native.TKS_FORM_PLAIN,
                component = component,
            };
        }

        private TksServiceSystemDesc Describe(ServiceSystemType system, NativeArena arena) => new TksServiceSystemDesc
        {
            size = (uint)sizeof(TksServiceSystemDesc),
            name = arena.Text(system.Name),
            accesses = arena.Copy<TksServiceAccess>(system.Accesses.Select(Describe).ToArray()),
            access_count = (nuint)system.Accesses.Count,
        };

        private TksServiceAccess Describe(ServiceAccess access) =>
            new TksServiceAccess { key = (uint)access.Key, component = (uint)NumberOf(access.Type), mode = (uint)access.Mode };
    }
}
