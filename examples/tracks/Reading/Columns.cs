using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Demos;

namespace Tracks.Reading
{
    /// <summary>What a column holds, in the order of a file without a header.</summary>
    internal enum Column
    {
        Id,
        Frame,
        X,
        Y,
        Z,
    }

    /// <summary>What each column of a file holds. Null stands for a column that is of no use here.</summary>
    internal sealed class Columns
    {
        private static readonly Column[] UsualOrder = Enum.GetValues<Column>();
        private static readonly Column[] Required = UsualOrder[..^1];
        private static readonly Regex Unit = new Regex(@"(?<=\w)(\s*\(\w+\)|\s*\[(?![zZ]\])\w+\]|/\w+)");
        private static readonly Regex NotALetter = new Regex(@"\P{L}");

        /// <summary>The names of each column, in lower case and without punctuation.</summary>
        private static readonly Regex[] Names =
        {
            new Regex("^(id|(entity|agent|person|pers|ped|pedestrian|player|track|object|particle)(id)?)$"),
            new Regex("^(frame|fr|tick|step|timestep)(id|no|nr|num|number|index)?$"),
            Axis('x'),
            Axis('y'),
            Axis('z'),
        };

        private readonly Column?[] held;

        private Columns(IEnumerable<Column?> held) => this.held = held.ToArray();

        public int Count => held.Length;

        /// <summary>How many of the five columns are named.</summary>
        public int Named => held.OfType<Column>().Distinct().Count();

        public bool IsComplete => Required.All(Has);

        /// <summary>Reads a line as a header, with the separator that finds the most names.</summary>
        public static Columns FromHeader(string line)
        {
            string withoutUnits = Unit.Replace(line, "");
            return Cells.Separators
                .Select(separator => new Columns(Cells.Split(withoutUnits, separator).Select(Recognise)))
                .MaxBy(columns => columns.Named)!;
        }

        /// <summary>The columns of a file that does not name them all.</summary>
        public static Columns InUsualOrder(int count) => count is 4 or 5
            ? new Columns(UsualOrder.Take(count).Cast<Column?>())
            : throw new InputException(
                $"expected `id frame x y [z]` but found {count} {(count == 1 ? "cell" : "cells")}"
                + (count > 5 ? "; add a header that names those columns, and the others will be left out" : ""));

        public static string Name(Column column) => column.ToString().ToLowerInvariant();

        public bool Has(Column column) => IndexOf(column) >= 0;

        public int IndexOf(Column column) => Array.IndexOf(held, column);

        /// <summary>Whether every column that is named stands where it would without a header.</summary>
        public bool FollowsUsualOrder() => held.Select((column, index) => column is null || (int)column == index).All(usual => usual);

        /// <summary>A header may name a last column z that the rows leave out.</summary>
        public Columns WithoutUnusedZ(int cellCount) =>
            cellCount == Count - 1 && held[^1] == Column.Z ? new Columns(held[..^1]) : this;

        /// <summary>Throws unless each required column is named, and none twice.</summary>
        public Columns Checked()
        {
            foreach (Column column in UsualOrder)
            {
                int count = held.Count(other => other == column);
                if (count > 1 || (count == 0 && Required.Contains(column)))
                {
                    throw new InputException(
                        $"the header has {(count == 0 ? "no" : "more than one")} {Name(column)} column; name the columns id, frame, x, y and z");
                }
            }

            return this;
        }

        private static Regex Axis(char axis) =>
            new Regex($"^(p|pos|position|coord|world)?{axis}(pos|position|coord|coordinate)?(m|cm|mm)?$");

        private static Column? Recognise(string cell)
        {
            string name = NotALetter.Replace(cell, "").ToLowerInvariant();
            int index = Array.FindIndex(Names, pattern => pattern.IsMatch(name));
            return index < 0 ? null : (Column)index;
        }
    }
}
