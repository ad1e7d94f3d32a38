using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Generates a service system's description from the parameters of its Run, and the call that fills them.</summary>
    internal sealed class ServiceSystemEmitter
    {
        private const int MostKeys = 64;

        private readonly TypeScope scope;
        private readonly List<(int Key, ITypeSymbol Type, string Mode)> slots = new List<(int, ITypeSymbol, string)>();

        private ServiceSystemEmitter(TypeScope scope) => this.scope = scope;

        public static TypeOutput? Emit(TypeScope scope, AttributeData attribute)
        {
            IMethodSymbol[] methods = scope.Type.GetMembers("Run").OfType<IMethodSymbol>().ToArray();
            string? fault = methods.Length != 1 ? "needs exactly one method named Run"
                : methods[0].IsAsync || methods[0].ReturnType.FullName().StartsWith("System.Threading.Tasks.", System.StringComparison.Ordinal)
                    ? "cannot be asynchronous: it holds its components while it runs, and may run twice. Await before or after the call."
                : methods[0].IsGenericMethod || methods[0].RefKind != RefKind.None ? "cannot have a Run that is generic or returns a reference"
                : null;
            if (fault != null)
            {
                scope.Report(Problems.BadServiceSystem, methods.Length == 1 ? methods[0] : (ISymbol)scope.Type, scope.Type.Name, fault);
                return scope.Finish(null, "");
            }

            SourceWriter source = new ServiceSystemEmitter(scope).Write(methods[0], attribute.Named("Name").Value as string ?? scope.Type.FullName());
            return scope.Finish(source, $"AddServiceSystem(typeof({scope.GlobalName}), {scope.GlobalName}.DescribeServiceSystem);");
        }

        private static int KeyOf(IParameterSymbol parameter) => parameter.Attribute("OfKey").FirstArgument() as int? ?? 0;

        private SourceWriter Write(IMethodSymbol run, string name)
        {
            // A key is found through one of its components, which may come after it.
            string?[] components = run.Parameters.Select(parameter => parameter.Type.RuntimeName() == "ServiceKey" ? null : Component(parameter)).ToArray();
            string arguments = string.Join(", ", run.Parameters.Select((parameter, index) => components[index] ?? Key(parameter)));
            if (slots.Count == 0 && !scope.HasErrors)
            {
                scope.Report(Problems.BadServiceSystem, run, scope.Type.Name, "names no component");
            }

            var nested = new NestedTypes();
            string reply = run.ReturnsVoid ? scope.Runtime("NoReply") : scope.Name(run.ReturnType);
            string shape = run.ReturnsVoid ? "reply: null" : new ManagedFields(scope, nested).ShapeOf(DataMember.ReplyOf(run));
            string contract = $"{scope.Runtime("IServiceSystem")}<{reply}>";

            var description = new SourceWriter();
            description.Line($"var system = new {scope.Support("ServiceSystemType")}<{reply}>({Symbols.Quote(name)}, {shape});");
            description.Lines(slots.Select(slot => $"system.Access<{scope.Name(slot.Type)}>(key: {slot.Key}, {scope.Support("ServiceMode")}.{slot.Mode});"));
            description.Line("return system;");
            nested.WriteTo(description);

            SourceWriter source = scope.BeginPart(contract);
            source.Open($"internal static {scope.Support("ServiceSystemType")} DescribeServiceSystem()");
            source.Line(scope.HasErrors ? "return null;" : description.ToString());
            source.Close();
            source.Open($"{reply} {contract}.Run({scope.Support("ServiceJob")} job)");
            source.Line(scope.HasErrors ? "return default;" : run.ReturnsVoid ? $"Run({arguments});\nreturn default;" : $"return Run({arguments});");
            source.Close();
            return source;
        }

        private string Component(IParameterSymbol parameter)
        {
            string? wrapperMode = parameter.Type.RuntimeName() switch { "Stored" => "Create", "ReadOnlyStored" => "Optional", _ => null };
            ITypeSymbol type = (wrapperMode == null ? null : parameter.Type.TypeArgument()) ?? parameter.Type;
            ComponentFacts? facts = ComponentFacts.Of(type);
            int key = KeyOf(parameter);
            string? fault = facts == null || facts.IsReplicator ? "is neither a component, a Stored<T>, a ReadOnlyStored<T> nor a ServiceKey. A request's payload goes in members of its type."
                : facts.IsBuffer ? "is a buffer's element. Store a class component with a List."
                : parameter.RefKind == RefKind.Out ? "cannot be 'out'. To create a component, take a Stored<T>."
                : wrapperMode != null && parameter.RefKind != RefKind.None ? "needs no 'ref' or 'in'"
                : key is < 0 or >= MostKeys ? $"names key {key}, but keys count from 0 to {MostKeys - 1}"
                : slots.Any(slot => slot.Key == key && slot.Type.Is(type)) ? $"names '{type.Name}' of key {key} again. Mark that of another key with [OfKey(1)]."
                : null;
            if (fault != null)
            {
                scope.Report(Problems.BadServiceParameter, parameter, parameter.Name, fault);
                return "";
            }

            slots.Add((key, type, wrapperMode ?? (SystemMethod.Writes(parameter) ? "Write" : "Read")));
            return $"{parameter.Modifier()}job.Slot<{scope.Name(type)}>({slots.Count - 1}){(wrapperMode == null ? ".Value" : "")}";
        }

        private string Key(IParameterSymbol parameter)
        {
            int slot = slots.FindIndex(other => other.Key == KeyOf(parameter));
            if (!scope.HasErrors && (slot < 0 || parameter.RefKind is RefKind.Ref or RefKind.Out))
            {
                scope.Report(Problems.BadServiceParameter, parameter, parameter.Name, slot < 0 ? "is a key of which the system takes no component" : "is a key, which cannot be changed");
            }

            return $"job.KeyOf({slot})";
        }
    }
}
