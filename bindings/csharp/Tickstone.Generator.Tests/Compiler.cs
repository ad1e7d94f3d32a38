using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Tickstone.Generator.Tests
{
    /// <summary>Compiles a game's source in memory, with the generator.</summary>
    internal static class Compiler
    {
        private static readonly MetadataReference[] References = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(Path.PathSeparator)
            .Where(path => Path.GetFileName(path).StartsWith("System.", StringComparison.Ordinal) || Path.GetFileName(path) == "netstandard.dll")
            .Append(typeof(World).Assembly.Location)
            .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path))
            .ToArray();

        public static Compilation Generate(IEnumerable<string> sources, LanguageVersion version, bool allowUnsafe, out ImmutableArray<Diagnostic> own)
        {
            var options = new CSharpParseOptions(version);
            var compilation = CSharpCompilation.Create(
                "Sample",
                sources.Select(source => CSharpSyntaxTree.ParseText(source, options)),
                References,
                new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: allowUnsafe));
            CSharpGeneratorDriver.Create(new[] { new TickstoneGenerator().AsSourceGenerator() }, parseOptions: options)
                .RunGeneratorsAndUpdateCompilation(compilation, out Compilation completed, out own);
            return completed;
        }

        /// <summary>The errors, and Tickstone's warnings.</summary>
        public static Diagnostic[] Errors(Compilation completed, ImmutableArray<Diagnostic> own) =>
            own.Concat(completed.WithAnalyzers(ImmutableArray.Create<DiagnosticAnalyzer>(new WriteAnalyzer())).GetAllDiagnosticsAsync().Result)
                .Where(found => found.Severity == DiagnosticSeverity.Error || found.Id is "CS8785" or "AD0001" || found.Id.StartsWith("TKS", StringComparison.Ordinal)).ToArray();
    }
}
