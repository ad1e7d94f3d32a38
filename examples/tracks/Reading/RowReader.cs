using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Demos;
using Tickstone;

namespace Tracks.Reading
{
    /// <summary>One line of data.</summary>
    internal sealed record Row(int Line, long Frame, Sample Sample);

    /// <summary>Takes a file's lines in turn, and tells rows from comments, titles and headers.</summary>
    internal sealed class RowReader
    {
        /// <summary>Positions are floats, which resolve a centimetre only to about this many metres.</summary>
        private const double Farthest = 100_000;

        /// <summary>A spreadsheet puts quotes around a comment that holds its separator.</summary>
        private static readonly Regex CommentMark = new Regex(@"^[\s"",;]*(#|//|%)+\s*(columns?\s*:)?", RegexOptions.IgnoreCase);

        /// <summary>The only text that may stand between a header and its rows.</summary>
        private static readonly Regex UnitsOrRule = new Regex(@"^(\W|\b(m|cm|mm|px|s)\b)*$");

        private readonly NumberReader numbers = new NumberReader();
        private readonly List<int> titleLines = new List<int>();
        private readonly double scale;

        // What the lines so far say about the columns. The next row settles them.
        private Columns? header;
        private Columns? headerInComment;
        private Columns? lastTitle;
        private Columns? columns;
        private char separator = Cells.Blanks;
        private bool hasRows;

        public RowReader(double scale) => this.scale = scale;

        /// <summary>What was assumed about the file.</summary>
        public IEnumerable<string> Notes()
        {
            if (titleLines.Count > 0)
            {
                string which = titleLines.Count == 1 ? $"line {titleLines[0]}" : $"{titleLines.Count} lines up to line {titleLines[^1]}";
                yield return $"skipped {which} as text above the data";
            }

            if (numbers.Doubtful is string number)
            {
                yield return $"read the comma in '{number}' as a decimal mark, not as a thousands separator";
            }
        }

        /// <summary>Returns null for a line that holds no data.</summary>
        public Row? Read(int lineNumber, string line)
        {
            if (line.All(IsFiller))
            {
                return null;
            }

            if (CommentMark.Match(line) is { Success: true } mark)
            {
                ReadComment(line[mark.Length..]);
                return null;
            }

            List<string> cells = Split(line);
            if (!LooksLikeData(cells) && ReadText(lineNumber, line))
            {
                return null;
            }

            columns ??= ChooseColumns(cells.Count);
            hasRows = true;
            return ReadRow(lineNumber, cells, columns);
        }

        private static bool IsFiller(char character) => char.IsWhiteSpace(character) || character is ',' or ';' or '|' or '"';

        /// <summary>Generous, so that a first row with a typing error is refused and not skipped as a title.</summary>
        private static bool LooksLikeData(List<string> cells)
        {
            int count = cells.Count(NumberReader.IsNumber);
            return count >= 3 || count * 2 > cells.Count || (cells.Count >= 3 && NumberReader.IsNumber(cells[0]));
        }

        private List<string> Split(string line)
        {
            List<string> cells = Cells.Split(line, separator);
            if (cells.Count != columns?.Count)
            {
                separator = Cells.DetectSeparator(line);
                cells = Cells.Split(line, separator);
            }

            return cells;
        }

        private void ReadComment(string text)
        {
            if (!hasRows && Columns.FromHeader(text) is { IsComplete: true } named)
            {
                headerInComment = named;
            }
        }

        /// <summary>Returns false if text has no place here. A header may come again, as in files that were joined.</summary>
        private bool ReadText(int lineNumber, string line)
        {
            Columns named = Columns.FromHeader(line);
            if (named.IsComplete)
            {
                header = named.Checked();
                columns = null;
                return true;
            }

            if (hasRows || (header is not null && !UnitsOrRule.IsMatch(line)))
            {
                return false;
            }

            lastTitle = named;
            titleLines.Add(lineNumber);
            return true;
        }

        private Columns ChooseColumns(int cellCount)
        {
            if (header is not null)
            {
                return header.WithoutUnusedZ(cellCount);
            }

            // A header with names that are unknown here may still show that the order is not the usual one.
            if (lastTitle?.Count == cellCount && !lastTitle.FollowsUsualOrder())
            {
                return lastTitle.Checked();
            }

            // A comment such as "x and y of each id in each frame" has the names, but is no header.
            Columns? commented = headerInComment?.WithoutUnusedZ(cellCount);
            return commented?.Count == cellCount ? commented.Checked() : Columns.InUsualOrder(cellCount);
        }

        private Row ReadRow(int lineNumber, List<string> cells, Columns columns)
        {
            // Between blanks an empty cell leaves no trace, and would shift its neighbours into the wrong columns.
            if (cells.Count > columns.Count || (cells.Count < columns.Count && separator == Cells.Blanks))
            {
                throw new InputException($"expected {columns.Count} cells, like the lines above, but found {cells.Count}");
            }

            string Cell(Column column) => cells.ElementAtOrDefault(columns.IndexOf(column)) ?? "";
            long Whole(Column column) => numbers.ReadWhole(Columns.Name(column), Cell(column));
            float Metres(Column column) => columns.Has(column) ? ReadMetres(Columns.Name(column), Cell(column)) : 0;

            (long id, long frame) = (Whole(Column.Id), Whole(Column.Frame));
            return new Row(lineNumber, frame, new Sample(id, new Vec3(Metres(Column.X), Metres(Column.Y), Metres(Column.Z))));
        }

        private float ReadMetres(string column, string cell)
        {
            double metres = numbers.ReadReal(column, cell) * scale;
            return Math.Abs(metres) <= Farthest
                ? (float)metres
                : throw new InputException($"{column} is {cell}, which is more than 100 km out; set --scale, or move the origin nearer");
        }
    }
}
