using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;

namespace Demos
{
    /// <summary>One runtime's figures.</summary>
    internal sealed class Report
    {
        /// <summary>A figure that misses its target by no more than this share counts as a tie.</summary>
        private const double Tie = 0.05;

        private readonly List<(string Key, double Value, double? AtMost)> figures = new List<(string, double, double?)>();
        private readonly string prefix;

        public Report(string prefix) => this.prefix = prefix;

        public void Add(string key, double value, double? atMost = null) => figures.Add((prefix + key, value, atMost));

        public void Print(TextWriter output)
        {
            foreach ((string key, double value, double? atMost) in figures)
            {
                string verdict = value <= atMost ? "met" : value <= atMost * (1 + Tie) ? "tie" : "MISSED";
                output.WriteLine($"{key,-28} {value,9:F3}" + (atMost == null ? "" : $"   <= {atMost,-6:0.##} {verdict}"));
            }
        }

        /// <summary>Writes the figures as a flat JSON object, and keeps the other keys of an earlier report in that file.</summary>
        public void MergeInto(string path)
        {
            var members = new SortedDictionary<string, string>(StringComparer.Ordinal);
            foreach (Match member in Regex.Matches(File.Exists(path) ? File.ReadAllText(path) : "", @"""(\w+)"": ([-\d.]+)").Cast<Match>())
            {
                members[member.Groups[1].Value] = member.Groups[2].Value;
            }

            foreach ((string key, double value, _) in figures)
            {
                members[key] = value.ToString("0.####", CultureInfo.InvariantCulture);
            }

            Directory.CreateDirectory(Path.GetDirectoryName(path)!);
            File.WriteAllText(path, "{\n" + string.Join(",\n", members.Select(member => $"  \"{member.Key}\": {member.Value}")) + "\n}\n");
        }
    }
}
