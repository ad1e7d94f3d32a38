#nullable enable
using System.Collections.Generic;
using System.Linq;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What a line of a trace is about.</summary>
    public enum AiTraceKind
    {
        /// <summary>A running node.</summary>
        Node = 1,

        /// <summary>The last interruption. The value is its tick.</summary>
        Abort,

        /// <summary>An option of a utility node, with its last score, for its best target.</summary>
        Option,

        /// <summary>A consideration of the option above, with its score.</summary>
        Consideration,

        /// <summary>A key, and its value in the text.</summary>
        Key,

        /// <summary>Something that the tree needs, and the world or the entity lacks.</summary>
        Problem,

        /// <summary>A node that is not running. Only <see cref="WorldAi.Outline"/> has these.</summary>
        InactiveNode,
    }

    /// <summary>One line of a trace.</summary>
    public sealed class AiTraceLine
    {
        internal AiTraceLine(TksAiTraceLine line) => (Kind, Depth, Object, Text, Value) =
            ((AiTraceKind)line.kind, (int)line.depth, new AssetId(line.@object), NativeArena.Read(line.text), double.IsNaN(line.value) ? (double?)null : line.value);

        /// <summary>What it is about.</summary>
        public AiTraceKind Kind { get; }

        /// <summary>How many nodes are above a node.</summary>
        public int Depth { get; }

        /// <summary>The node, option or consideration among the assets, or zero.</summary>
        public AssetId Object { get; }

        /// <summary>Its label, or a sentence.</summary>
        public string Text { get; }

        /// <summary>A score or a tick. What a veto or a cooldown left unscored has none.</summary>
        public double? Value { get; }

        /// <summary>Its text.</summary>
        public override string ToString() => Text;
    }

    /// <summary>What one brain is doing, and why.</summary>
    public sealed class AiTrace
    {
        private readonly string text;

        internal unsafe AiTrace(TksAiTrace trace)
        {
            var lines = new AiTraceLine[(int)trace.count];
            for (int index = 0; index < lines.Length; index++)
            {
                lines[index] = new AiTraceLine(trace.lines[index]);
            }

            (Lines, text) = (lines, NativeArena.Read(trace.text));
        }

        /// <summary>The nodes, parents first; then the last abort, scores, keys and problems.</summary>
        public IReadOnlyList<AiTraceLine> Lines { get; }

        /// <summary>The lines of one kind.</summary>
        public IEnumerable<AiTraceLine> Of(AiTraceKind kind) => Lines.Where(line => line.Kind == kind);

        /// <summary>All of it as indented text.</summary>
        public override string ToString() => text;
    }
}
