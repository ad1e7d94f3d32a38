using System;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>What the registry needs to know about the assembly being compiled. It compares by value.</summary>
    internal sealed class AssemblyFacts : IEquatable<AssemblyFacts>
    {
        private AssemblyFacts(Compilation compilation)
        {
            string name = new string((compilation.AssemblyName ?? "").Select(letter => char.IsLetterOrDigit(letter) ? letter : '_').ToArray());
            RegistryName = (char.IsDigit(name.FirstOrDefault()) ? "_" : "") + name + "Registry";
            ReferencedRegistries = compilation.SourceModule.ReferencedAssemblySymbols
                .SelectMany(assembly => assembly.GetAttributes())
                .Where(attribute => attribute.AttributeClass is { Name: "AssemblyRegistryAttribute" } type && type.FullName() == "Tickstone.CodeGen.AssemblyRegistryAttribute")
                .Select(attribute => attribute.FirstArgument()).OfType<ITypeSymbol>()
                .Select(registry => registry.Name).OrderBy(registry => registry, StringComparer.Ordinal).ToArray();
            UsesTickstone = compilation.GetTypeByMetadataName("Tickstone.CodeGen.AssemblyRegistryAttribute") != null;
            IsUnity = compilation.SyntaxTrees.FirstOrDefault()?.Options.PreprocessorSymbolNames.Contains("UNITY_5_3_OR_NEWER") == true;
            HasEngine = Has("UnityEngine.RuntimeInitializeOnLoadMethodAttribute");
            NeedsLinkMark = HasEngine && !compilation.Assembly.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "AlwaysLinkAssemblyAttribute");
            HasEditor = Has("UnityEditor.InitializeOnLoadMethodAttribute");
            HasModuleInitializer = Has("System.Runtime.CompilerServices.ModuleInitializerAttribute");

            bool Has(string type) => compilation.GetTypesByMetadataName(type).Any(found => compilation.IsSymbolAccessibleWithin(found, compilation.Assembly));
        }

        public string RegistryName { get; }

        public string[] ReferencedRegistries { get; }

        public bool UsesTickstone { get; }

        public bool IsUnity { get; }

        public bool HasEngine { get; }

        /// <summary>Whether to keep Unity from stripping the assembly. A second such attribute would not compile.</summary>
        public bool NeedsLinkMark { get; }

        public bool HasEditor { get; }

        public bool HasModuleInitializer { get; }

        private (string, bool, bool, bool, bool, bool, bool) Key => (RegistryName, UsesTickstone, IsUnity, HasEngine, NeedsLinkMark, HasEditor, HasModuleInitializer);

        public static AssemblyFacts Of(Compilation compilation) => new AssemblyFacts(compilation);

        public bool Equals(AssemblyFacts? other) => other != null && Key == other.Key && ReferencedRegistries.SequenceEqual(other.ReferencedRegistries);

        public override bool Equals(object? obj) => Equals(obj as AssemblyFacts);

        public override int GetHashCode() => Key.GetHashCode();
    }
}
