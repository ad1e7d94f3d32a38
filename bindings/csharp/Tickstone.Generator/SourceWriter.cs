using System.Collections.Generic;
using System.Text;

namespace Tickstone.Generator
{
    /// <summary>Indented lines of C#.</summary>
    internal sealed class SourceWriter
    {
        private readonly StringBuilder text = new StringBuilder();
        private int depth;
        private bool atBlockStart = true;
        private bool gapWanted;

        /// <summary>Writes text, which may span several lines, at the current indentation.</summary>
        public void Line(string lines)
        {
            if (gapWanted && !atBlockStart)
            {
                text.Append('\n');
            }

            gapWanted = atBlockStart = false;
            foreach (string line in lines.TrimEnd('\n').Split('\n'))
            {
                text.Append(' ', line.Length == 0 ? 0 : depth * 4).Append(line).Append('\n');
            }
        }

        public void Lines(IEnumerable<string> lines)
        {
            foreach (string line in lines)
            {
                Line(line);
            }
        }

        /// <summary>Leaves a blank line, if more follows in this block.</summary>
        public void Gap() => gapWanted = true;

        public void Open(string header)
        {
            Line(header);
            Line("{");
            depth++;
            atBlockStart = true;
        }

        public void Close()
        {
            depth--;
            gapWanted = false;
            Line("}");
            Gap();
        }

        public void CloseAll()
        {
            while (depth > 0)
            {
                Close();
            }
        }

        public override string ToString() => text.ToString();
    }
}
