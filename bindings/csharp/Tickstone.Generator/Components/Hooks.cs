using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Tickstone.Generator
{
    /// <summary>Connects the methods of a component or an RPC that are named as hooks. Their parameters are matched by type, but one named "entity" is never a member's value.</summary>
    internal static class Hooks
    {
        private const string Prefix = "OnRep_";

        private static readonly string[] Names = { "OnLoad", "OnRelease", "OnPostWrite", "OnReceived", "OnCancelled" };

        public static IEnumerable<IMethodSymbol> Of(INamedTypeSymbol type) =>
            type.GetMembers().OfType<IMethodSymbol>().Where(method => Names.Contains(method.Name) || method.Name.StartsWith(Prefix, StringComparison.Ordinal));

        /// <summary>The hooks that a type could have.</summary>
        public static IEnumerable<string> NamesFor(INamedTypeSymbol type, List<DataMember> members) =>
            Names.Where(name => Misplacement(type, name) == null).Concat(members.Where(member => member.IsNetworked).Select(member => Prefix + member.Name));

        /// <summary>The statement that hands a hook to the component's description.</summary>
        public static string Connect(TypeScope scope, IMethodSymbol hook, List<DataMember> members)
        {
            string context = $"ref {scope.Self} value, {scope.Runtime("Entity")} entity, {scope.Runtime("World")} world";
            if (Misplacement(scope.Type, hook.Name) is string fault)
            {
                scope.Report(Problems.BadHook, hook, hook.Name, fault);
                return "";
            }

            if (!hook.Name.StartsWith(Prefix, StringComparison.Ordinal))
            {
                string info = RpcEmitter.IsRpc(scope.Type) ? $", {scope.Runtime("RpcInfo")} info" : "";
                return $"type.{hook.Name}(({context}{info}) => {Call(scope, hook, null)});";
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

        private static string? Misplacement(INamedTypeSymbol type, string hook) => hook switch
        {
            "OnReceived" when !RpcEmitter.IsRpc(type) => "is only called on an [Rpc] or a [Cue]",
            "OnCancelled" when type.Attribute("Cue") == null => "is only called on a [Cue]",
            "OnPostWrite" when type.Attribute("Networkable") == null => "is only called on a [Networkable] component",
            "OnLoad" or "OnRelease" when type.IsUnmanagedType || RpcEmitter.IsRpc(type) =>
                "is only called on a class component, or one that holds references. For another component, use world.Observe<T>().",
            _ => null,
        };

        private static string Call(TypeScope scope, IMethodSymbol hook, DataMember? field)
        {
            var fieldValues = new Queue<string>(field == null ? Array.Empty<string>() : new[] { "old." + field.Identifier, "value." + field.Identifier });
            var arguments = new List<string>();
            foreach (IParameterSymbol parameter in hook.Parameters)
            {
                bool isInput = parameter.RefKind is RefKind.None or RefKind.In;
                string? argument = isInput && fieldValues.Count > 0 && parameter.Name != "entity" && parameter.Type.Is(field!.Type) ? fieldValues.Dequeue()
                    : parameter.Type.Is(scope.Type) && (isInput || (parameter.RefKind == RefKind.Ref && scope.Type.IsValueType)) ? parameter.Modifier() + "value"
                    : isInput && parameter.Type.RuntimeName() == "RpcInfo" && RpcEmitter.IsRpc(scope.Type) ? "info"
                    : isInput && parameter.Type.RuntimeName() is "Entity" or "World" ? parameter.Type.Name.ToLowerInvariant()
                    : null;
                if (argument == null)
                {
                    string values = RpcEmitter.IsRpc(scope.Type) ? "the RpcInfo, " : field == null ? "" : $"the old and the new '{scope.Name(field.Type)}', ";
                    scope.Report(Problems.BadHook, parameter, hook.Name, $"cannot be given '{parameter.Name}'. It may take {values}the value itself, the Entity and the World.");
                }

                arguments.Add(argument ?? "default");
            }

            return $"{(hook.IsStatic ? "" : "value.")}{hook.Name}({string.Join(", ", arguments)})";
        }
    }
}
