using System.Globalization;
using System.Text.RegularExpressions;
using Demos;

namespace Tracks.Reading
{
    /// <summary>
    /// Reads the numbers of one file. Either a point or a comma may be the decimal mark, but not both:
    /// in a file that has both, one of them groups thousands, and 1,234 could be read a thousand times too small.
    /// </summary>
    internal sealed class NumberReader
    {
        private static readonly Regex Grouped = new Regex(@"^\D?[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]\d+)?$");

        private string? firstWithPoint;
        private string? firstWithComma;
        private bool commaIsSurelyDecimal;

        /// <summary>A number whose comma was read as a decimal mark, though nothing in the file proves that.</summary>
        public string? Doubtful => commaIsSurelyDecimal ? null : firstWithComma;

        public static bool IsNumber(string cell) => TryParse(cell, out _);

        public double ReadReal(string column, string cell)
        {
            if (!TryParse(cell, out double value) || !double.IsFinite(value))
            {
                throw Refuse(column, cell, "a finite number");
            }

            CheckMark(cell);
            return value;
        }

        /// <summary>Takes 12.0 and 1.2e+01 too, which is how numerical libraries save a column of integers.</summary>
        public long ReadWhole(string column, string cell)
        {
            if (!decimal.TryParse(Plain(cell), NumberStyles.Float, CultureInfo.InvariantCulture, out decimal value)
                || !decimal.IsInteger(value) || value is < long.MinValue or > long.MaxValue)
            {
                throw Refuse(column, cell, "a whole number that fits 64 bits");
            }

            CheckMark(cell);
            return (long)value;
        }

        private static bool TryParse(string cell, out double value) =>
            double.TryParse(Plain(cell), NumberStyles.Float, CultureInfo.InvariantCulture, out value);

        private static string Plain(string cell) => cell.Replace(',', '.').Replace('\u2212', '-');

        private static InputException Refuse(string column, string cell, string wanted)
        {
            const int Longest = 40;
            string shown = cell.Length > Longest ? cell[..Longest] + "..." : cell;
            return new InputException(
                cell.Length == 0 ? $"{column} is empty"
                : Grouped.IsMatch(cell) ? $"{column} is '{shown}', which is not {wanted}; save the file without thousands separators"
                : $"{column} is '{shown}', which is not {wanted}");
        }

        private void CheckMark(string cell)
        {
            if (cell.Contains('.'))
            {
                firstWithPoint ??= cell;
            }
            else if (cell.Contains(','))
            {
                firstWithComma ??= cell;
                commaIsSurelyDecimal = commaIsSurelyDecimal || !Grouped.IsMatch(cell);
            }

            if (firstWithPoint is not null && firstWithComma is not null)
            {
                throw new InputException(
                    $"'{firstWithPoint}' has a point and '{firstWithComma}' a comma; save the file with one decimal mark and no thousands separators");
            }
        }
    }
}
