using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Generates a replicator's description.</summary>
    internal static class ReplicatorEmitter
    {
        public static TypeOutput? Emit(TypeScope scope, AttributeData attribute)
        {
            List<ITypeSymbol> components = attribute.ConstructorArguments.FirstOrDefault().Types().ToList();
            int capacity = attribute.Named("Capacity").Value as int? ?? 0;
            Check(scope, attribute, components, capacity);

            string name = Symbols.Quote(attribute.Named("Name").Value as string ?? scope.Type.FullName());
            SourceWriter source = scope.BeginPart(scope.Runtime("IReplicator"));
            source.Open($"{scope.Runtime("ComponentType")} {scope.Runtime("IEcsComponent")}.Describe()");
            source.Line($"var type = new {scope.Support("ReplicatorBuilder")}<{scope.Self}>({name}, capacity: {capacity});");
            source.Lines(components.Where(_ => !scope.HasErrors).Select(component => $"type.Add<{scope.Name(component)}>();"));
            source.Line("return type.Build();");
            return scope.Finish(source, $"AddComponent<{scope.GlobalName}>();");
        }

        private static void Check(TypeScope scope, AttributeData attribute, List<ITypeSymbol> components, int capacity)
        {
            if (capacity < 0)
            {
                scope.Report(Problems.MisplacedAttribute, attribute, "Replicator", scope.Type.Name, "cannot have a negative Capacity");
            }

            if (scope.Type.ParameterlessConstructor()?.DeclaredAccessibility != Accessibility.Public)
            {
                scope.Report(Problems.BadDeclaration, scope.Type, scope.Type.Name, "needs a public constructor without parameters");
            }

            foreach (ITypeSymbol component in components)
            {
                string? fault = ComponentFacts.Of(component)?.IsNetworkable != true ? "is not [Networkable], so a replicator cannot send it"
                    : components.Count(other => other.Is(component)) > 1 ? "is listed twice"
                    : null;
                if (fault != null)
                {
                    scope.Report(Problems.WrongKindOfType, attribute, component.Name, fault);
                }
            }
        }
    }
}
