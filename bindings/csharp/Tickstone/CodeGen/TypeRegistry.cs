#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickstone.CodeGen
{
    /// <summary>Names an assembly's generated registry, for the registries of the assemblies that reference it.</summary>
    [AttributeUsage(AttributeTargets.Assembly)]
    public sealed class AssemblyRegistryAttribute : Attribute
    {
        /// <summary>Names the registry.</summary>
        public AssemblyRegistryAttribute(Type registry) => Registry = registry;

        /// <summary>The class whose static method <c>Register</c> lists the assembly's types.</summary>
        public Type Registry { get; }
    }

    /// <summary>The components and systems that every new world starts with, and the types of assets. Adding a type again does nothing.</summary>
    public static class TypeRegistry
    {
        private static readonly Dictionary<Type, Func<ComponentType>> Components = new Dictionary<Type, Func<ComponentType>>();
        private static readonly Dictionary<Type, Func<IEcsSystem>> Systems = new Dictionary<Type, Func<IEcsSystem>>();
        private static readonly Dictionary<Type, Func<AssetTypeDescription>> Assets = new Dictionary<Type, Func<AssetTypeDescription>>();
        private static readonly Dictionary<Type, Func<ServiceSystemType>> Requests = new Dictionary<Type, Func<ServiceSystemType>>();

        /// <summary>Adds a component or a replicator. It is described when the next world is created.</summary>
        public static void AddComponent<T>()
            where T : IEcsComponent, new() => Add(Components, typeof(T), () => TypeOf<T>.Type);

        /// <summary>Adds a system, of which each world makes its own instance.</summary>
        public static void AddSystem<T>(Func<T> create)
            where T : class, IEcsSystem => Add(Systems, typeof(T), create);

        /// <summary>Adds a type of asset or of nested object.</summary>
        public static void AddAssetType(Type type, Func<AssetTypeDescription> describe) => Add(Assets, type, describe);

        /// <summary>Adds a system of the services that are opened from now on.</summary>
        public static void AddServiceSystem(Type type, Func<ServiceSystemType> describe) => Add(Requests, type, describe);

        internal static IEnumerable<(Type, ServiceSystemType)> ServiceSystems(Func<Type, bool>? filter) =>
            Sorted(Requests).Where(type => filter?.Invoke(type) ?? true).Select(type => (type, Get(Requests, type)()));

        internal static IEnumerable<AssetTypeDescription> AssetTypes() => Sorted(Assets).Select(type => Get(Assets, type)());

        internal static IEnumerable<ComponentType> ComponentTypes(Func<Type, bool>? filter) =>
            Sorted(Components).Where(type => filter?.Invoke(type) ?? true).Select(type => Get(Components, type)());

        internal static IEnumerable<IEcsSystem> CreateSystems(Func<Type, bool>? filter) =>
            Sorted(Systems).Where(type => filter?.Invoke(type) ?? true).Select(type => Get(Systems, type)());

        private static void Add<T>(Dictionary<Type, T> entries, Type type, T entry)
        {
            lock (entries)
            {
                entries[type] = entry;
            }
        }

        private static T Get<T>(Dictionary<Type, T> entries, Type type)
        {
            lock (entries)
            {
                return entries[type];
            }
        }

        // By name, so that nothing depends on the order in which assemblies were loaded.
        private static List<Type> Sorted<T>(Dictionary<Type, T> entries)
        {
            lock (entries)
            {
                // The self-test's types must not join a game's worlds, where they would count in the handshake.
                var types = entries.Keys.Where(type => type.DeclaringType != typeof(Hosting.SelfTest)).ToList();
                types.Sort((a, b) => string.CompareOrdinal(a.FullName, b.FullName));
                return types;
            }
        }
    }
}
