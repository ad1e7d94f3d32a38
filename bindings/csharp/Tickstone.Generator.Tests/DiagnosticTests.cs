using System;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using NUnit.Framework;

namespace Tickstone.Generator.Tests
{
    /// <summary>In each sample, ¦ marks the start of the line that the one error must be on.</summary>
    public sealed class DiagnosticTests
    {
        private const string Prelude = "using System.Collections.Generic; using Tickstone;\n"
            + "[Networkable] partial struct Net { [Networked] public float A; [Networked] public int B; } [Component] partial struct Plain { public int A; }\n";

        private static readonly MetadataReference[] References = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(Path.PathSeparator)
            .Where(path => Path.GetFileName(path).StartsWith("System.", StringComparison.Ordinal) || Path.GetFileName(path) == "netstandard.dll")
            .Append(typeof(World).Assembly.Location)
            .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path))
            .ToArray();

        [TestCase("TKS001", "Add 'partial'", "[Networkable] ¦struct A { [Networked] public int X; }")]
        [TestCase("TKS001", "'Outer'", "¦class Outer {\n[Component] public partial struct A { } }")]
        [TestCase("TKS002", "generic", "[Component] ¦partial struct A<T> { }")]
        [TestCase("TKS002", "is an input", "[NetInput] ¦partial struct A { public string X; }")]
        [TestCase("TKS003", "cannot be saved or replicated", "[Networkable] partial class A { ¦[Networked] public Dictionary<int, int> X; }")]
        [TestCase("TKS003", "decimal", "[Networkable] partial struct A { ¦[Networked] public decimal X; }")]
        [TestCase("TKS004", "[Capacity(n)]", "[Networkable] partial class A { ¦[Networked] public List<int> X; }")]
        [TestCase("TKS004", "[Capacity(n)]", "[Rpc(RpcTarget.Server)] partial struct A { ¦public string X; }")]
        [TestCase("TKS005", "holds no floats", "[Networkable] partial struct A { ¦[Networked, Accuracy(10)] public int X; }")]
        [TestCase("TKS005", "needs [Networked]", "[Component] partial struct A { ¦[OwnerOnly] public int X; }")]
        [TestCase("TKS005", "[NetInput]", "[Component] partial struct A { ¦[Pulse] public bool X; }")]
        [TestCase("TKS005", "does not list", "[Replicator] ¦[ReplicatorOverride(typeof(Net), Omit = true)]\npartial class A { }")]
        [TestCase("TKS005", "no [Networked] member", "[Replicator(typeof(Net))] ¦[ReplicatorOverride(typeof(Net), \"C\", Omit = true)]\npartial class A { }")]
        [TestCase("TKS005", "holds floats", "[Replicator(typeof(Net))] ¦[ReplicatorOverride(typeof(Net), \"B\", Accuracy = 1)]\npartial class A { }")]
        [TestCase("TKS005", "static void Write(in Net", "[Replicator(typeof(Net))] ¦[ReplicatorOverride(typeof(Net), Words = 1)]\npartial class A { }")]
        [TestCase("TKS006", "is not [Networkable]", "[Component] partial struct A { ¦[Networked] public int X; }")]
        [TestCase("TKS007", "accessors of its own", "[Networkable] partial struct A { ¦[Networked] public int X { get => 1; set { } } }")]
        [TestCase("TKS008", "would never run", "[Networkable] partial struct A { [Networked] public int X; ¦void OnRep_Y() { } }")]
        [TestCase("TKS008", "only called on a [Cue]", "[Rpc(RpcTarget.Owner)] partial struct A { ¦void OnCancelled() { } }")]
        [TestCase("TKS009", "nothing to do", "[EcsSystem] ¦partial class A { }")]
        [TestCase("TKS009", "FixedUpdate", "¦[EcsSystem(Phase.Update, Predicted = true)]\npartial class A { void Run() { } }")]
        [TestCase("TKS010", "neither a component", "[EcsSystem] partial class A { void Each(in Net net, ¦string name) { } }")]
        [TestCase("TKS010", "rollback could not undo", "[EcsSystem(Predicted = true)] partial class A { void Each(ref Net net, ¦ref Plain plain) { } }")]
        [TestCase("TKS010", "rollback could not undo", "[EcsSystem(Predicted = true)] partial class A { void Run(¦Lookup<Plain> plain) { } }")]
        [TestCase("TKS010", "other threads", "[EcsSystem(Parallel = true)] partial class A { void Each(ref Net net, ¦ReadOnlyLookup<Net> others) { } }")]
        [TestCase("TKS011", "is not [Networkable]", "¦[Replicator(typeof(Plain))]\npartial class A { }")]
        public void MisuseIsOneErrorAtTheRightLine(string id, string advice, string sample)
        {
            string source = Prelude + sample.Replace("¦", "\n¦", StringComparison.Ordinal);
            Diagnostic[] errors = Errors(source.Replace("¦", "", StringComparison.Ordinal));
            Assert.AreEqual(new[] { id }, errors.Select(error => error.Id).ToArray(), string.Join("\n", errors.AsEnumerable()));
            Assert.AreEqual(source.Split('¦')[0].Count(letter => letter == '\n'), errors[0].Location.GetLineSpan().StartLinePosition.Line);
            StringAssert.Contains(advice, errors[0].GetMessage(null));
        }

        [TestCase("namespace Deep.Space { partial class Outer { [Component] internal partial struct A { public int @class; } } }")]
        [TestCase("namespace Game { class World { } class Entity { } [Networkable] partial struct A { [Networked] public int X; void OnRep_X(int old, int now) { } } }")]
        [TestCase("[Networkable] partial struct A { [Networked] public int X; } partial struct A { static partial void OnRep_X(in int old, ref A value) { } }")]
        [TestCase("[Component] partial class A { [Transient] public Dictionary<int, int> Cache; public List<List<string>> Rows; }")]
        [TestCase("[EcsSystem(Predicted = true)] partial class A { void Each(ref Net row, in Plain batch, ReadOnlyLookup<Position> context) { } }")]
        public void UnusualButSoundCodeCompilesAsCSharp9WithoutUnsafe(string sample) => Assert.IsEmpty(Errors(Prelude + sample));

        private static Diagnostic[] Errors(string source)
        {
            var options = new CSharpParseOptions(LanguageVersion.CSharp9);
            var compilation = CSharpCompilation.Create("Sample", new[] { CSharpSyntaxTree.ParseText(source, options) }, References, new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary));
            CSharpGeneratorDriver.Create(new[] { new TickstoneGenerator().AsSourceGenerator() }, parseOptions: options)
                .RunGeneratorsAndUpdateCompilation(compilation, out Compilation completed, out var own);
            return own.Concat(completed.GetDiagnostics()).Where(found => found.Severity == DiagnosticSeverity.Error || found.Id == "CS8785").ToArray();
        }
    }
}
