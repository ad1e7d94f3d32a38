using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Generates a replicator's description.</summary>
    internal static class ReplicatorEmitter
    {
        private static readonly string[] Options = { "Capacity", "Priority", "Predicted", "AlwaysRelevant" };
        private static readonly string[] Switches = { "OwnerOnly", "Omit" };

        public static TypeOutput? Emit(TypeScope scope, AttributeData attribute)
        {
            List<ITypeSymbol> components = attribute.ConstructorArguments.FirstOrDefault().Types().ToList();
            Check(scope, attribute, components);
            List<string> statements = Options
                .Where(option => attribute.Named(option).Value != null)
                .Select(option => $"type.{option} = {attribute.Named(option).Value!.ToString().ToLowerInvariant()};")
                .Concat(components.Select(component => $"type.Add<{scope.Name(component)}>();"))
                .Concat(scope.Type.Attributes("ReplicatorOverride").SelectMany(change => Override(scope, change, components)))
                .ToList();

            string name = Symbols.Quote(attribute.Named("Name").Value as string ?? scope.Type.FullName());
            SourceWriter source = scope.BeginPart(scope.Runtime("IReplicator"));
            source.Open($"{scope.Runtime("ComponentType")} {scope.Runtime("IEcsComponent")}.Describe()");
            source.Line($"var type = new {scope.Support("ReplicatorBuilder")}<{scope.Self}>({name});");
            source.Lines(statements.Where(_ => !scope.HasErrors));
            source.Line("return type.Build();");
            return scope.Finish(source, $"AddComponent<{scope.GlobalName}>();");
        }

        private static void Check(TypeScope scope, AttributeData attribute, List<ITypeSymbol> components)
        {
            if (attribute.Named("Capacity").Value is < 0 || attribute.Named("Priority").Value is < 1 or > 255)
            {
                scope.Report(Problems.MisplacedAttribute, attribute, "Replicator", scope.Type.Name, "needs a Capacity that is not negative, and a Priority from 1 to 255");
            }

            if (scope.Type.ParameterlessConstructor()?.DeclaredAccessibility != Accessibility.Public)
            {
                scope.Report(Problems.BadDeclaration, scope.Type, scope.Type.Name, "needs a public constructor without parameters");
            }

            foreach (ITypeSymbol component in components)
            {
                ComponentFacts? facts = ComponentFacts.Of(component);
                string? fault = facts is not ({ IsNetworkable: true } or { IsInput: true }) ? "is not [Networkable], so a replicator cannot send it"
                    : facts.Storage == "Singleton" ? "is a singleton, which is replicated by itself. Take it off the list."
                    : components.Count(other => other.Is(component)) > 1 ? "is listed twice"
                    : null;
                if (fault != null)
                {
                    scope.Report(Problems.WrongKindOfType, attribute, component.Name, fault);
                }
            }
        }

        private static IEnumerable<string> Override(TypeScope scope, AttributeData change, List<ITypeSymbol> components)
        {
            if (change.FirstArgument() is not ITypeSymbol component)
            {
                return Enumerable.Empty<string>();
            }

            string type = scope.Name(component);
            string? named = change.ConstructorArguments.ElementAtOrDefault(1).Value as string;
            (int? accuracy, int? words) = (change.Named("Accuracy").Value as int?, change.Named("Words").Value as int?);
            string[] flags = Switches.Where(flag => change.Named(flag).Value is true).ToArray();
            List<DataMember> members = DataMember.Of(component).FindAll(member => member.IsNetworked && (named == null || member.Name == named));
            string? fault = !components.Any(other => other.Is(component)) ? $"names '{component.Name}', which the replicator does not list"
                : named != null && members.Count == 0 ? $"names '{named}', which is no [Networked] member of '{component.Name}'"
                : accuracy == null && words == null && flags.Length == 0 ? "sets nothing. Give it an Accuracy, OwnerOnly, Omit or Words."
                : accuracy < 0 || words <= 0 ? "needs an Accuracy that is not negative, and Words that are at least 1"
                : accuracy != null && !members.Any(member => member.HasFloats) ? "has an Accuracy, but names no member that holds floats"
                : words != null && (named != null || accuracy != null || flags.Contains("Omit")) ? "has Words, which replace the whole component, so it cannot name a member, an Accuracy or Omit"
                : words != null && !(HasMethod(scope, "Write", component, RefKind.In, "WordWriter") && HasMethod(scope, "Read", component, RefKind.Ref, "WordReader"))
                    ? $"has Words, so the replicator needs 'static void Write(in {type} value, ref WordWriter writer)' and 'static void Read(ref {type} value, ref WordReader reader)'"
                : null;
            if (fault != null)
            {
                scope.Report(Problems.MisplacedAttribute, change, "ReplicatorOverride", scope.Type.Name, fault);
            }

            return members.Where(member => accuracy != null && member.HasFloats).Select(member => $"type.Accuracy<{type}>({Symbols.Quote(member.Name)}, {accuracy});")
                .Concat(flags.SelectMany(flag => members.Select(member => $"type.{flag}<{type}>({Symbols.Quote(member.Name)});")))
                .Concat(words == null ? Enumerable.Empty<string>() : new[] { $"type.Format<{type}>({words}, Write, Read);" });
        }

        private static bool HasMethod(TypeScope scope, string name, ITypeSymbol component, RefKind passing, string stream) =>
            scope.Type.GetMembers(name).OfType<IMethodSymbol>().Any(method =>
                method is { IsStatic: true, ReturnsVoid: true, Parameters: { Length: 2 } parameters }
                && parameters[0].Type.Is(component) && parameters[0].RefKind == passing
                && parameters[1].Type.RuntimeName() == stream && parameters[1].RefKind == RefKind.Ref);
    }
}
