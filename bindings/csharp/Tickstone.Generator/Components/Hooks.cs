using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Tickstone.Generator
{
    /// <summary>Connects a component's OnRep_Field, OnLoad and OnRelease methods. Their parameters are matched by type.</summary>
    internal static class Hooks
    {
        private const string Prefix = "OnRep_";

        public static IEnumerable<IMethodSymbol> Of(INamedTypeSymbol type) =>
            type.GetMembers().OfType<IMethodSymbol>().Where(method => method.Name is "OnLoad" or "OnRelease" || method.Name.StartsWith(Prefix, StringComparison.Ordinal));

        /// <summary>The statement that hands a hook to the component's description.</summary>
        public static string Connect(TypeScope scope, IMethodSymbol hook, List<DataMember> members)
        {
            string context = $"ref {scope.Self} value, {scope.Runtime("Entity")} entity, {scope.Runtime("World")} world";
            if (hook.Name is "OnLoad" or "OnRelease")
            {
                if (scope.Type.IsUnmanagedType)
                {
                    scope.Report(Problems.BadHook, hook, hook.Name, "is only called on a class, or a struct that holds references. Use world.Observe<T>() for this component.");
                }

                return $"type.{hook.Name}(({context}) => {Call(scope, hook, null)});";
            }

            string name = hook.Name.Substring(Prefix.Length);
            DataMember? field = members.FirstOrDefault(member => member.Name == name && member.IsNetworked);
            if (field == null)
            {
                scope.Report(Problems.BadHook, hook, hook.Name, $"would never run, because '{scope.Type.Name}' has no [Networked] member named '{name}'");
                return "";
            }

            return $"type.OnReplicated({Symbols.Quote(name)}, (in {scope.Self} old, {context}) => {Call(scope, hook, field)});";
        }

        /// <summary>The declaration that a hook written as <c>partial void</c> implements, or null if it needs none.</summary>
        public static string? Declaration(TypeScope scope, IMethodSymbol hook)
        {
            if (hook.IsPartialDefinition || hook.DeclaringSyntaxReferences.FirstOrDefault()?.GetSyntax() is not MethodDeclarationSyntax syntax || !syntax.Modifiers.Any(SyntaxKind.PartialKeyword))
            {
                return null;
            }

            IEnumerable<string> parameters = hook.Parameters.Select(parameter => $"{parameter.Modifier()}{scope.Name(parameter.Type)} {Symbols.Identifier(parameter.Name)}");
            return $"{string.Join(" ", syntax.Modifiers.Select(modifier => modifier.Text))} void {hook.Name}({string.Join(", ", parameters)});";
        }

        private static string Call(TypeScope scope, IMethodSymbol hook, DataMember? field)
        {
            var fieldValues = new Queue<string>(field == null ? Array.Empty<string>() : new[] { "old." + field.Identifier, "value." + field.Identifier });
            var arguments = new List<string>();
            foreach (IParameterSymbol parameter in hook.Parameters)
            {
                bool isInput = parameter.RefKind is RefKind.None or RefKind.In;
                string? argument = isInput && fieldValues.Count > 0 && parameter.Type.Is(field!.Type) ? fieldValues.Dequeue()
                    : parameter.Type.Is(scope.Type) && (isInput || (parameter.RefKind == RefKind.Ref && scope.Type.IsValueType)) ? parameter.Modifier() + "value"
                    : isInput && parameter.Type.RuntimeName() is "Entity" or "World" ? parameter.Type.Name.ToLowerInvariant()
                    : null;
                if (argument == null)
                {
                    string values = field == null ? "" : $"the old and the new '{scope.Name(field.Type)}', ";
                    scope.Report(Problems.BadHook, parameter, hook.Name, $"cannot be given '{parameter.Name}'. It may take {values}the component, the Entity and the World.");
                }

                arguments.Add(argument ?? "default");
            }

            return $"{(hook.IsStatic ? "" : "value.")}{hook.Name}({string.Join(", ", arguments)})";
        }
    }
}
