using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Tickstone.Generator
{
    /// <summary>Warns of a method whose name is a slip of the keyboard away from a hook's, unless its own type calls it.</summary>
    internal static class MisspeltHooks
    {
        /// <summary>How many letters of a hook's name allow one mistake.</summary>
        private const int LettersPerSlip = 4;

        public static void Check(TypeScope scope, List<DataMember> members)
        {
            List<string> hooks = Hooks.NamesFor(scope.Type, members).Where(hook => scope.Type.GetMembers(hook).IsEmpty).ToList();
            foreach (IMethodSymbol method in scope.Type.GetMembers().OfType<IMethodSymbol>().Except(Hooks.Of(scope.Type)))
            {
                string? meant = hooks.Where(hook => Distance(method.Name, hook) <= Math.Min(hook.Length / LettersPerSlip, 2)).OrderBy(hook => Distance(method.Name, hook)).FirstOrDefault();
                if (meant != null && method is { MethodKind: MethodKind.Ordinary, IsOverride: false } && !IsNamedInside(scope.Type, method.Name))
                {
                    scope.Report(Problems.MisspeltHook, method, method.Name, meant);
                }
            }
        }

        private static bool IsNamedInside(INamedTypeSymbol type, string name) =>
            type.DeclaringSyntaxReferences.SelectMany(part => part.GetSyntax().DescendantNodes()).OfType<SimpleNameSyntax>().Any(use => use.Identifier.ValueText == name);

        /// <summary>The fewest letters to insert, delete, replace or swap with the next, whatever their case.</summary>
        private static int Distance(string from, string to)
        {
            (from, to) = (from.ToUpperInvariant(), to.ToUpperInvariant());
            int[][] costs = Enumerable.Range(0, from.Length + 1).Select(row => Enumerable.Range(row, to.Length + 1).ToArray()).ToArray();
            for (int row = 1; row <= from.Length; row++)
            {
                for (int column = 1; column <= to.Length; column++)
                {
                    int cost = Math.Min(Math.Min(costs[row - 1][column], costs[row][column - 1]) + 1, costs[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1));
                    bool isSwap = row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1];
                    costs[row][column] = isSwap ? Math.Min(cost, costs[row - 2][column - 2] + 1) : cost;
                }
            }

            return costs[from.Length][to.Length];
        }
    }
}
