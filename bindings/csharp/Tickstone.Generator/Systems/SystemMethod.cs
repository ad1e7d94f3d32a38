using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>One of a system's Run, Each and Finish methods: the locals that must be fetched first, and the call itself.</summary>
    internal sealed class SystemMethod
    {
        private static readonly string[] ReservedNames = { "context", "batch", "row", "rowCount", "firstRow", "rowBits" };

        private readonly TypeScope scope;
        private readonly SystemAccess access;
        private readonly bool isEach;
        private readonly string methodName;

        /// <summary>Whether it may run on a worker thread.</summary>
        private readonly bool isJob;
        private readonly List<string> locals = new List<string>();
        private readonly List<string> perRow = new List<string>();
        private readonly string call;

        public SystemMethod(TypeScope scope, SystemAccess access, IMethodSymbol method)
        {
            this.scope = scope;
            this.access = access;
            methodName = method.Name;
            isEach = methodName == "Each";
            isJob = access.IsParallel && (isEach || (methodName == "Run" && scope.Type.GetMembers("Each").IsEmpty));
            call = $"{method.Name}({string.Join(", ", method.Parameters.Select(Argument))});";
        }

        /// <summary>Whether a parameter that is a component asks to write it.</summary>
        public static bool Writes(IParameterSymbol parameter) => parameter.RefKind == RefKind.Ref || (parameter.Type.IsReferenceType && parameter.RefKind == RefKind.None);

        public void WriteTo(SourceWriter source)
        {
            source.Lines(locals);
            if (!isEach)
            {
                source.Line(call);
                return;
            }

            source.Line("int rowCount = batch.Count;");
            source.Open("if (batch.IsDense)");
            WriteLoop(source, "for (nint row = 0; row < rowCount; row++)");
            source.Line("return;");
            source.Close();
            source.Open("for (int firstRow = 0; firstRow < rowCount; firstRow += 64)");
            WriteLoop(source, "for (ulong rowBits = batch.MaskAt(firstRow); rowBits != 0; rowBits &= rowBits - 1)", $"nint row = firstRow + {scope.Support("MaskedBatch")}.LowestBit(rowBits);");
            source.Close();
        }

        private void WriteLoop(SourceWriter source, string header, params string[] opening)
        {
            source.Open(header);
            source.Lines(opening.Concat(perRow).Append(call));
            source.Close();
        }

        private string Argument(IParameterSymbol parameter)
        {
            string name = ReservedNames.Contains(parameter.Name) ? parameter.Name + "Argument" : Symbols.Identifier(parameter.Name);
            if (parameter.RefKind == RefKind.Out)
            {
                return Refuse(parameter, "cannot be 'out'. Use 'ref' to write a component.");
            }

            if (parameter.RefKind == RefKind.In && parameter.Type.RuntimeName() == "RandomStream")
            {
                return Refuse(parameter, "would give the same number on every draw, because drawing changes it. Make it 'ref'.");
            }

            return ComponentFacts.Of(parameter.Type) is ComponentFacts component
                ? Component(parameter, component, name)
                : Service(parameter, name) ?? (isEach ? OfEntity(parameter, name) : null) ?? Refuse(parameter, isEach
                    ? "is neither a component nor one of Entity, int (the index), TickTime, RandomStream, AssetSet, Commands, World, a lookup, an optional or a buffer. Is [Component] missing from its type?"
                    : "is neither a singleton nor one of TickTime, RandomStream, AssetSet, Commands, World, Query or a lookup");
        }

        private string Component(IParameterSymbol parameter, ComponentFacts component, string name)
        {
            string type = scope.Name(parameter.Type);
            bool writes = Writes(parameter);
            string? fault = component.IsReplicator ? $"is a replicator, which has no value. Put [With(typeof({type}))] on the system."
                : parameter.Type.RuntimeName() == "Parent" && writes ? "can only be 'in'. Change it with commands.SetParent."
                : component.IsBuffer ? $"is a buffer's element. Take DynamicBuffer<{type}> to write the buffer, or ReadOnlySpan<{type}> to read it."
                : parameter.Type.IsReferenceType && parameter.RefKind == RefKind.Ref ? "is a pooled object, which cannot be replaced. Remove 'ref'."
                : component.Storage == "Shared" && writes ? "is shared by many entities, so it can only be 'in'. Change it with commands.Add."
                : component.Storage != "Singleton" && !isEach ? "is not a singleton, so only Each can take it"
                : component.Storage == "Singleton" && writes && isEach && access.IsParallel ? "is a singleton, which the threads of a parallel system would all write at once. Make it 'in'."
                : null;
            if (fault != null)
            {
                return Refuse(parameter, fault);
            }

            if (writes && !component.IsTag)
            {
                access.CheckWrite(parameter, parameter.Type);
            }

            if (component.Storage == "Singleton")
            {
                access.Add(writes ? "WriteSingleton" : "ReadSingleton", parameter.Type);
                string getter = component.IsManaged ? "ManagedSingleton" : "Singleton";
                locals.Add($"ref {(parameter.RefKind == RefKind.Ref ? "" : "readonly ")}{type} {name} = ref context.{getter}<{type}>(write: {(writes ? "true" : "false")});");
                return parameter.Modifier() + name;
            }

            int term = Term(parameter, component.IsTag ? "With" : writes ? "Write" : "Read", parameter.Type);
            bool isWhole = component.IsTag || component.Storage == "Shared";
            locals.Add(component.IsTag ? $"{type} {name} = default;"
                : component.IsManaged ? $"{scope.Support("ManagedColumn")}<{type}> {name} = batch.ManagedColumn<{type}>({term});"
                : component.Storage == "Shared" ? $"{type} {name} = batch.Shared<{type}>({term});"
                : component.Storage == "Sparse" ? $"{scope.Support("ValueColumn")}<{type}> {name} = batch.Column<{type}>({term});"
                : $"{scope.Support("DenseColumn")}<{type}> {name} = batch.Dense<{type}>({term});");
            return parameter.Modifier() + name + (isWhole ? "" : "[row]");
        }

        /// <summary>A parameter whose value is the same for every entity.</summary>
        private string? Service(IParameterSymbol parameter, string name)
        {
            string? kind = parameter.Type.RuntimeName();
            string? value = kind switch
            {
                "TickTime" => "context.Time",
                "AssetSet" => "context.World.Assets",
                "Commands" => "context.Commands",
                "RandomStream" when !isEach => $"context.Random(method: {(methodName == "Run" ? 0 : 1)})",
                "Query" when !isEach => "context.Query",
                "World" => "context.World",
                "Lookup" or "ReadOnlyLookup" or "ManagedLookup" or "BufferLookup" or "ReadOnlyBufferLookup" => $"context.World.{kind}<{scope.Name(parameter.Type.TypeArgument()!)}>()",
                _ => null,
            };
            if (value == null)
            {
                return null;
            }

            if (kind is "World" or "Query" && isJob)
            {
                return Refuse(parameter, "is for one thread only, and this method runs on several. Take Commands or a lookup, or remove Parallel = true.");
            }

            if (kind == "BufferLookup" && isEach && isJob)
            {
                return Refuse(parameter, "would let several threads change one buffer. Use commands.Append, or ReadOnlyBufferLookup to read.");
            }

            access.IsExclusive |= kind is "World" or "Query";
            access.HasCommands |= kind == "Commands";
            if (parameter.Type.TypeArgument() is ITypeSymbol lookedUp)
            {
                bool writes = kind is "Lookup" or "ManagedLookup" or "BufferLookup";
                access.Add(writes ? "WriteAny" : "ReadAny", lookedUp);
                if (writes)
                {
                    access.CheckWrite(parameter, lookedUp);
                }

                if (isEach && isJob)
                {
                    access.AddSharedLookup(parameter, writes);
                }
            }

            locals.Add($"{scope.Name(parameter.Type)} {name} = {value};");
            return parameter.Modifier() + name;
        }

        /// <summary>A parameter that belongs to the entity at hand, other than a plain component.</summary>
        private string? OfEntity(IParameterSymbol parameter, string name)
        {
            if (parameter.Type.RuntimeName() == "RandomStream")
            {
                string streams = parameter.Name + "Streams";
                locals.Add($"{scope.Support("RandomColumn")} {streams} = batch.RandomColumn();");
                perRow.Add($"{scope.Name(parameter.Type)} {name} = {streams}[row];");
                return parameter.Modifier() + name;
            }

            ITypeSymbol? inner = parameter.Type.TypeArgument();
            if (inner != null && parameter.Type.RuntimeName() is "Optional" or "DynamicBuffer")
            {
                access.CheckWrite(parameter, inner);
            }

            string? argument = parameter.Type.FullName() switch
            {
                "Tickstone.Entity" => Fetch($"{scope.Support("DenseColumn")}<{scope.Name(parameter.Type)}> {name} = batch.Entities;", $"{name}[row]"),
                "System.Int32" => Fetch($"int {name} = batch.FirstIndex;", $"{name}++"),
                "Tickstone.Optional" => Column("ValueColumn", "Column", "WriteOptional", "Optional"),
                "Tickstone.ReadOnlyOptional" => Column("ValueColumn", "Column", "ReadOptional", "ReadOnlyOptional"),
                "Tickstone.DynamicBuffer" => Column("BufferColumn", "BufferColumn", "Write", "Write"),
                "System.ReadOnlySpan" when ComponentFacts.Of(inner)?.IsBuffer == true => Column("BufferColumn", "BufferColumn", "Read", "Read"),
                _ => null,
            };
            return argument != null && parameter.RefKind == RefKind.Ref ? Refuse(parameter, "is not a component, so it cannot be 'ref'") : argument;

            string Fetch(string local, string expression)
            {
                locals.Add(local);
                return expression;
            }

            string Column(string column, string getter, string term, string element) => ComponentFacts.Of(inner)?.Storage == "Shared" && term == "WriteOptional"
                ? Refuse(parameter, "is shared by many entities, so it can only be a ReadOnlyOptional")
                : Fetch($"{scope.Support(column)}<{scope.Name(inner!)}> {name} = batch.{getter}<{scope.Name(inner!)}>({Term(parameter, term, inner!)});", $"{name}.{element}(row)");
        }

        private int Term(IParameterSymbol parameter, string kind, ITypeSymbol component)
        {
            if (access.HasTerm(component))
            {
                Refuse(parameter, $"names '{component.Name}' a second time");
            }

            return access.AddTerm(kind, component);
        }

        private string Refuse(IParameterSymbol parameter, string why)
        {
            scope.Report(Problems.BadParameter, parameter, parameter.Name, why);
            return "default";
        }
    }
}
