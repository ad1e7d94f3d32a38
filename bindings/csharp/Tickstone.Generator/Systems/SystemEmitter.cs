using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Generates a system's description, and the loops that call its methods.</summary>
    internal static class SystemEmitter
    {
        private static readonly string[] MethodNames = { "Run", "Each", "Finish" };
        private static readonly string[] Filters = { "With", "Without", "Changed", "IncludeDisabled" };
        private static readonly string[] Relations = { "Before", "After" };

        public static TypeOutput? Emit(TypeScope scope, AttributeData attribute)
        {
            bool isManual = attribute.Named("Manual").Value is true;
            var access = new SystemAccess(scope, attribute.Named("Parallel").Value is true, attribute.Named("Predicted").Value is true);
            Dictionary<string, SystemMethod> methods = FindMethods(scope, access);
            AddFilters(scope, access);
            access.CheckRaces();
            Check(scope, access, methods, isManual);
            if (access.IsPredicted && (attribute.ConstructorArguments.FirstOrDefault().EnumName() != "FixedUpdate" || attribute.Named("RunsOn").EnumName() is "Server" or "Players"))
            {
                scope.Report(Problems.BadSystem, attribute, scope.Type.Name, "is predicted, so it must run in FixedUpdate, on both the server and clients");
            }

            string description = Describe(scope, attribute, access, methods.Keys);

            string implemented = scope.Runtime("IEcsSystem");
            SourceWriter source = scope.BeginPart(implemented);
            source.Open($"{scope.Runtime("SystemType")} {implemented}.Describe()");
            source.Line(scope.HasErrors ? "return null;" : description);
            source.Close();
            foreach (string name in MethodNames)
            {
                string batch = name == "Each" ? $", {scope.Support("MaskedBatch")} batch" : "";
                source.Open($"void {implemented}.{name}({scope.Support("SystemContext")} context{batch})");
                if (!scope.HasErrors && methods.TryGetValue(name, out SystemMethod? method))
                {
                    method.WriteTo(source);
                }

                source.Close();
            }

            return scope.Finish(source, isManual ? "" : $"AddSystem(() => new {scope.GlobalName}());");
        }

        private static Dictionary<string, SystemMethod> FindMethods(TypeScope scope, SystemAccess access)
        {
            var methods = new Dictionary<string, SystemMethod>();
            foreach (IMethodSymbol method in MethodNames.SelectMany(name => scope.Type.GetMembers(name)).OfType<IMethodSymbol>())
            {
                if (methods.ContainsKey(method.Name))
                {
                    scope.Report(Problems.BadSystem, method, scope.Type.Name, $"has more than one {method.Name}. Split it into two systems.");
                    continue;
                }

                if (!method.ReturnsVoid || method.IsAsync || method.IsGenericMethod)
                {
                    scope.Report(Problems.BadSystem, method, scope.Type.Name, $"needs its {method.Name} to return void, and to be neither async nor generic");
                }

                methods[method.Name] = new SystemMethod(scope, access, method);
            }

            return methods;
        }

        private static void AddFilters(TypeScope scope, SystemAccess access)
        {
            foreach (string filter in Filters)
            {
                foreach (AttributeData attribute in scope.Type.Attributes(filter))
                {
                    foreach (ITypeSymbol component in attribute.ConstructorArguments.FirstOrDefault().Types())
                    {
                        if (ComponentFacts.Of(component) == null)
                        {
                            scope.Report(Problems.WrongKindOfType, attribute, component.Name, "is not a component. Is [Component] missing from it?");
                        }
                        else if (!access.HasTerm(component))
                        {
                            access.AddTerm(filter, component);
                        }
                        else if (filter is "Changed" or "IncludeDisabled")
                        {
                            access.Add(filter, component);
                        }
                        else if (filter == "Without")
                        {
                            scope.Report(Problems.WrongKindOfType, attribute, component.Name, "is both asked for and excluded");
                        }
                    }
                }
            }
        }

        private static void Check(TypeScope scope, SystemAccess access, Dictionary<string, SystemMethod> methods, bool isManual)
        {
            bool canBeCreated = scope.Type.ParameterlessConstructor()?.DeclaredAccessibility is Accessibility.Public or Accessibility.Internal;
            string? fault = !methods.ContainsKey("Run") && !methods.ContainsKey("Each") ? "has nothing to do. Give it a method named Each (for every entity) or Run (once)."
                : methods.ContainsKey("Each") && !access.HasTerms && !scope.HasErrors ? "does not say which entities Each visits. Take a component, or add [With(typeof(...))]."
                : !isManual && !canBeCreated ? "has no public constructor without parameters. Add one, or set Manual = true and pass it to world.AddSystem."
                : null;
            if (fault != null)
            {
                scope.Report(Problems.BadSystem, scope.Type, scope.Type.Name, fault);
            }
        }

        private static string Describe(TypeScope scope, AttributeData attribute, SystemAccess access, IEnumerable<string> methods)
        {
            IEnumerable<string> options = methods.Select(name => $"Has{name} = true").Concat(new[]
            {
                attribute.Named("Order").Value is int order ? $"Order = {order.ToString(System.Globalization.CultureInfo.InvariantCulture)}" : "",
                attribute.Named("BatchRows").Value is int rows and > 0 ? $"BatchRows = {rows}" : "",
                access.IsParallel ? "Parallel = true" : "",
                access.IsPredicted ? "Predicted = true" : "",
                attribute.Named("RunsOn").EnumName() is string peers ? $"RunsOn = {scope.Runtime("Peers")}.{peers}" : "",
                access.IsExclusive ? "Exclusive = true" : "",
                access.HasCommands ? "HasCommands = true" : "",
            }).Where(option => option.Length > 0);
            string phase = $"{scope.Runtime("Phase")}.{attribute.ConstructorArguments.FirstOrDefault().EnumName()}";

            var source = new SourceWriter();
            source.Line($"var type = new {scope.Support("SystemBuilder")}({Symbols.Quote(scope.Type.FullName())}, {phase}) {{ {string.Join(", ", options)} }};");
            source.Lines(access.Statements);
            foreach (string relation in Relations)
            {
                foreach (ITypeSymbol other in attribute.Named(relation).Types())
                {
                    AttributeData? theirs = other.Attribute("EcsSystem");
                    if (theirs == null || !Equals(theirs.FirstArgument(), attribute.FirstArgument()))
                    {
                        scope.Report(Problems.WrongKindOfType, attribute, other.Name, $"is not a system of the same phase, so '{scope.Type.Name}' cannot be ordered against it");
                    }

                    source.Line($"type.{relation}({Symbols.Quote(other.FullName())});");
                }
            }

            source.Line("return type.Build();");
            return source.ToString();
        }
    }
}
