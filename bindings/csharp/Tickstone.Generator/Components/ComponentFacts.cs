using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>What kind of component a type is. It is read from attributes, so it holds across assemblies.</summary>
    internal sealed class ComponentFacts
    {
        private static readonly string[] Markers = { "Component", "Networkable", "Buffer", "Replicator", "NetInput" };

        private ComponentFacts(ITypeSymbol type, AttributeData[] attributes)
        {
            Type = type;
            Storage = attributes.Select(attribute => attribute.ConstructorArguments.FirstOrDefault(argument => argument.Kind == TypedConstantKind.Enum).EnumName()).FirstOrDefault(name => name is not (null or "Table")) ?? "Table";
            StableName = attributes.Select(attribute => attribute.Named("Name").Value).OfType<string>().FirstOrDefault() ?? type.FullName();
        }

        public ITypeSymbol Type { get; }

        public string Storage { get; }

        public string StableName { get; }

        public bool IsBuffer => Type.Attribute("Buffer") != null;

        public bool IsNetworkable => Type.Attribute("Networkable") != null;

        public bool IsInput => Type.Attribute("NetInput") != null;

        public bool IsReplicator => Type.Attribute("Replicator") != null;

        public bool IsManaged => !Type.IsUnmanagedType && !IsReplicator;

        public bool IsValue => !IsBuffer && !IsReplicator && Type.IsUnmanagedType;

        public bool IsTag => IsValue && Type.GetMembers().OfType<IFieldSymbol>().All(field => field.IsStatic);

        /// <summary>The facts, or null if the type is no component.</summary>
        public static ComponentFacts? Of(ITypeSymbol? type)
        {
            AttributeData[]? attributes = type == null ? null : Markers.SelectMany(type.Attributes).ToArray();
            return attributes?.Length > 0 ? new ComponentFacts(type!, attributes) : null;
        }
    }
}
