using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Tracks.Reading
{
    /// <summary>Splits a line into cells.</summary>
    internal static class Cells
    {
        /// <summary>Stands for any run of white space, tabs included.</summary>
        public const char Blanks = ' ';

        /// <summary>The comma comes late, because it may also be a decimal mark.</summary>
        public static readonly char[] Separators = { ';', '\t', '|', ',', Blanks };

        /// <summary>The separator that finds the most numbers in a line.</summary>
        public static char DetectSeparator(string line)
        {
            int Numbers(char separator) => Split(line, separator).Count(NumberReader.IsNumber);
            char best = Separators.MaxBy(Numbers);
            return Numbers(best) > 0 ? best : Blanks;
        }

        /// <summary>Drops quotes, padding, a comment at the end, and empty cells at the end.</summary>
        public static List<string> Split(string line, char separator)
        {
            var cells = new List<string>();
            var cell = new StringBuilder();
            bool quoted = false;
            char previous = separator;
            foreach (char character in line)
            {
                if (character == '"')
                {
                    quoted = !quoted;
                }
                else if (!quoted && character == '#' && char.IsWhiteSpace(previous))
                {
                    break;
                }
                else if (quoted || !Separates(character, separator))
                {
                    cell.Append(character);
                }
                else if (separator != Blanks || !char.IsWhiteSpace(previous))
                {
                    cells.Add(cell.ToString().Trim());
                    cell.Clear();
                }

                previous = character;
            }

            cells.Add(cell.ToString().Trim());
            int used = cells.FindLastIndex(text => text.Length > 0) + 1;
            cells.RemoveRange(used, cells.Count - used);
            return cells;
        }

        private static bool Separates(char character, char separator) =>
            separator == Blanks ? char.IsWhiteSpace(character) : character == separator;
    }
}
