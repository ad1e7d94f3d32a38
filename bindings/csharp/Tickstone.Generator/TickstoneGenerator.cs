using System.Linq;
using System.Threading;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Tickstone.Generator
{
    /// <summary>
    /// Writes the other half of each component, system, replicator and asset type, and one registry for the assembly.
    /// Each type is reduced to text straight away, so an edit that leaves that text alone regenerates nothing.
    /// </summary>
    [Generator(LanguageNames.CSharp)]
    public sealed class TickstoneGenerator : IIncrementalGenerator
    {
        /// <inheritdoc/>
        public void Initialize(IncrementalGeneratorInitializationContext context)
        {
            IncrementalValuesProvider<TypeOutput> types = context.SyntaxProvider
                .CreateSyntaxProvider(static (node, _) => HasAttributes(node), Translate)
                .Where(static output => output != null)!;
            context.RegisterSourceOutput(types, static (production, output) => output.AddTo(production));

            var registrations = types.Select(static (output, _) => output.Registration).Where(static line => line.Length > 0).Collect();
            var assembly = context.CompilationProvider.Select(static (compilation, _) => AssemblyFacts.Of(compilation));
            context.RegisterSourceOutput(registrations.Combine(assembly), static (production, input) => RegistryEmitter.Emit(production, input.Left, input.Right));
        }

        private static bool HasAttributes(SyntaxNode node) =>
            node is TypeDeclarationSyntax type && (type.AttributeLists.Count > 0 || type.Members.Any(member => member.AttributeLists.Count > 0));

        private static TypeOutput? Translate(GeneratorSyntaxContext context, CancellationToken cancellation)
        {
            var declaration = (TypeDeclarationSyntax)context.Node;
            if (context.SemanticModel.GetDeclaredSymbol(declaration, cancellation) is not INamedTypeSymbol type)
            {
                return null;
            }

            // A type in several parts is handled once, at the part that says what it is.
            AttributeData? marker = type.Attribute("Networkable") ?? type.Attribute("Component") ?? type.Attribute("Buffer")
                ?? type.Attribute("NetInput") ?? type.Attribute("Rpc") ?? type.Attribute("Cue")
                ?? type.Attribute("ServiceSystem")
                ?? type.Attribute("EcsSystem") ?? type.Attribute("Replicator") ?? AssetEmitter.Marker(type);
            SyntaxNode? home = marker?.ApplicationSyntaxReference?.GetSyntax(cancellation).Parent?.Parent
                ?? type.DeclaringSyntaxReferences.Select(part => part.GetSyntax(cancellation)).FirstOrDefault(HasAttributes);
            if (home != declaration)
            {
                return null;
            }

            var scope = new TypeScope(type, declaration, context.SemanticModel);
            if (type.Attribute("Networkable") == null)
            {
                foreach (ISymbol member in type.GetMembers().Where(member => member.Attribute("Networked") != null))
                {
                    scope.Report(Problems.NotNetworkable, member, member.Name, type.Name);
                }
            }

            if (type.Attribute("ReplicatorOverride") is AttributeData stray && type.Attribute("Replicator") == null)
            {
                scope.Report(Problems.MisplacedAttribute, stray, "ReplicatorOverride", type.Name, "belongs on a [Replicator]");
            }

            if (AssetEmitter.Marker(type) is AttributeData loaded && loaded != marker)
            {
                scope.Report(Problems.MisplacedAttribute, loaded, loaded.AttributeClass!.Name.Replace("Attribute", ""), type.Name, "needs a type of its own, since what is loaded from files is shared and never changes");
            }

            if (marker == null || !scope.CanBeExtended(mayBeAbstract: marker == AssetEmitter.Marker(type)))
            {
                return scope.Finish(null, "");
            }

            if (marker.Named("Manual").Value is not true && marker != type.Attribute("ServiceSystem") && type.RequiredMember() is ISymbol required)
            {
                scope.Report(Problems.BadMember, required, required.Name, $"cannot be 'required', because Tickstone makes a '{type.Name}' with no values to give it");
            }

            return marker.AttributeClass!.Name switch
            {
                "EcsSystemAttribute" => SystemEmitter.Emit(scope, marker),
                "ServiceSystemAttribute" => ServiceSystemEmitter.Emit(scope, marker),
                "ReplicatorAttribute" => ReplicatorEmitter.Emit(scope, marker),
                "RpcAttribute" or "CueAttribute" => RpcEmitter.Emit(scope, marker),
                "NetAssetObjectAttribute" or "AssetDataAttribute" => AssetEmitter.Emit(scope, marker),
                _ => ComponentEmitter.Emit(scope),
            };
        }
    }
}
