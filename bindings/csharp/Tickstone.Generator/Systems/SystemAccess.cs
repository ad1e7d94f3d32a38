using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>What a system reads and writes, gathered from its parameters as calls on its builder.</summary>
    internal sealed class SystemAccess
    {
        private readonly TypeScope scope;
        private readonly List<ITypeSymbol> terms = new List<ITypeSymbol>();
        private readonly List<string> calls = new List<string>();
        private readonly List<ITypeSymbol> writtenByThreads = new List<ITypeSymbol>();
        private readonly List<IParameterSymbol> lookupsOfThreads = new List<IParameterSymbol>();

        public SystemAccess(TypeScope scope, bool isParallel, bool isPredicted)
        {
            IsPredicted = isPredicted;
            this.scope = scope;
            IsParallel = isParallel;
        }

        public bool IsParallel { get; }

        public bool IsPredicted { get; }

        /// <summary>Whether it takes the World, and so may touch anything.</summary>
        public bool IsExclusive { get; set; }

        public bool HasCommands { get; set; }

        public IEnumerable<string> Statements => calls.Select(call => $"type.{call};");

        public bool HasTerms => terms.Count > 0;

        public bool HasTerm(ITypeSymbol component) => terms.Any(term => term.Is(component));

        /// <summary>Adds a term to the system's query, and returns its position.</summary>
        public int AddTerm(string kind, ITypeSymbol component)
        {
            terms.Add(component);
            if (kind is "Write" or "WriteOptional")
            {
                writtenByThreads.Add(component);
            }

            Add(kind, component);
            return terms.Count - 1;
        }

        /// <summary>Reports a parameter through which a predicted system would write what a rollback cannot restore.</summary>
        public void CheckWrite(IParameterSymbol parameter, ITypeSymbol component)
        {
            string? fault = !IsPredicted || ComponentFacts.Of(component) is not ComponentFacts facts ? null
                : facts.IsInput ? "is an input, which only the player sets"
                : !facts.IsNetworkable ? "is not [Networkable]"
                : facts.IsManaged ? "is a class, or holds references"
                : facts.Storage == "Singleton" ? "is a singleton, which no client predicts"
                : null;
            if (fault != null)
            {
                scope.Report(Problems.BadParameter, parameter, parameter.Name, $"lets a predicted system write '{component.Name}', which {fault}, so a rollback could not undo that. "
                    + "Only read it, or write it in a system that is not predicted.");
            }
        }

        /// <summary>Notes a lookup that several threads will use at once.</summary>
        public void AddSharedLookup(IParameterSymbol lookup, bool writes)
        {
            lookupsOfThreads.Add(lookup);
            if (writes)
            {
                writtenByThreads.Add(lookup.Type.TypeArgument()!);
            }
        }

        /// <summary>Reports the lookups through which one thread could touch what another writes.</summary>
        public void CheckRaces()
        {
            foreach (IParameterSymbol lookup in lookupsOfThreads.Where(lookup => lookup.Attribute("Disjoint") == null))
            {
                if (writtenByThreads.FirstOrDefault(component => component.Is(lookup.Type.TypeArgument())) is ITypeSymbol written)
                {
                    scope.Report(Problems.BadParameter, lookup, lookup.Name, $"reaches any entity's '{written.Name}' while other threads may write it, so results would vary "
                        + "from run to run. Write through Commands, split the system, or mark the parameter [Disjoint] if the threads never meet.");
                }
            }
        }

        public void Add(string kind, ITypeSymbol component)
        {
            string call = $"{kind}<{scope.Name(component)}>()";
            if (!calls.Contains(call))
            {
                calls.Add(call);
            }
        }
    }
}
