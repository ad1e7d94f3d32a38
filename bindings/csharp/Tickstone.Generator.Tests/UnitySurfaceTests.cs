using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using NUnit.Framework;
using Tickstone.Tests;

namespace Tickstone.Generator.Tests
{
    public sealed class UnitySurfaceTests
    {
        private static readonly string[] Folders = { "unity-package/Runtime", "bindings/csharp/Tickstone.UnityCheck/StandIns" };

        private static readonly SymbolDisplayFormat Format = SymbolDisplayFormat.MinimallyQualifiedFormat;

        /// <summary>Scenes store private fields by name too, if those are serialised.</summary>
        [Test]
        public void TheUnityPackageKeepsItsPromises()
        {
            IEnumerable<string> sources = Folders.SelectMany(folder => Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories)).Select(File.ReadAllText);
            Compilation package = Compiler.Generate(sources, LanguageVersion.CSharp9, allowUnsafe: true, out _);
            string[] surface = Describe(package.GetTypeByMetadataName("Tickstone.Engine.TickstoneRunner")!.ContainingNamespace).ToArray();
            SurfaceRecord.Check("api/unity.txt", surface);
        }

        private static IEnumerable<string> Describe(INamespaceOrTypeSymbol owner) => owner.GetMembers()
            .Where(member => member.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected
                || member.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "SerializeField"))
            .Where(member => member is not IMethodSymbol { AssociatedSymbol: IEventSymbol } and not IPropertySymbol)
            .SelectMany(member => (member is INamedTypeSymbol type ? Describe(type) : Enumerable.Empty<string>()).Append(member.ToDisplayString(Format)));
    }
}
