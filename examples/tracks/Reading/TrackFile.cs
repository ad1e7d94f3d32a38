using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text;
using Demos;

namespace Tracks.Reading
{
    /// <summary>
    /// Reads rows of <c>id frame x y [z]</c>, in the many forms that trackers and spreadsheets write.
    /// What it cannot read it refuses by line, and what it has to assume it tells <c>note</c>.
    /// </summary>
    internal static class TrackFile
    {
        public static Motion Read(string path, double scale, Action<string> note)
        {
            try
            {
                using FileStream file = File.OpenRead(path);
                return Read(file, scale, note);
            }
            catch (Exception fault) when (fault is InputException or IOException or UnauthorizedAccessException or ArgumentException)
            {
                string cause = Directory.Exists(path) ? "this is a folder; name a file in it"
                    : fault is FileNotFoundException or DirectoryNotFoundException or ArgumentException ? "there is no such file"
                    : fault.Message;
                throw new InputException($"{path}: {cause}");
            }
        }

        public static Motion Read(Stream stream, double scale, Action<string> note)
        {
            // The stream may be a pipe, and the encoding has to be judged before reading starts.
            using var bytes = new MemoryStream();
            stream.CopyTo(bytes);
            bytes.Position = 0;
            using var text = new StreamReader(bytes, EncodingWithoutMark(bytes.GetBuffer().AsSpan(0, (int)bytes.Length)));
            return ToTicks(WithoutRepeats(ReadRows(text, scale, note), note), note);
        }

        /// <summary>In UTF-16 every other byte of a digit is zero. Other encodings differ only in comments.</summary>
        private static Encoding EncodingWithoutMark(ReadOnlySpan<byte> bytes) =>
            bytes.Length < 4 ? Encoding.UTF8
            : bytes[1] == 0 && bytes[3] == 0 ? Encoding.Unicode
            : bytes[0] == 0 && bytes[2] == 0 ? Encoding.BigEndianUnicode
            : Encoding.UTF8;

        private static List<Row> ReadRows(TextReader text, double scale, Action<string> note)
        {
            var reader = new RowReader(scale);
            var rows = new List<Row>();
            for (int number = 1; text.ReadLine() is string line; number++)
            {
                try
                {
                    if (reader.Read(number, Cleaned(line)) is Row row)
                    {
                        rows.Add(row);
                    }
                }
                catch (InputException fault)
                {
                    throw new InputException($"line {number}: {fault.Message}");
                }
            }

            reader.Notes().ToList().ForEach(note);
            return rows.Count > 0 ? rows : throw new InputException("there are no rows of `id frame x y [z]`");
        }

        /// <summary>Joined files have byte order marks in the middle, and old tools end a file with Ctrl-Z.</summary>
        private static string Cleaned(string line) => line.Contains('\0')
            ? throw new InputException("this is not text; unpack the file, or export it as CSV")
            : line.Trim('\uFEFF', '\u001A');

        /// <summary>Sorts by frame and id. One id cannot be in two places in one frame.</summary>
        private static List<Row> WithoutRepeats(List<Row> rows, Action<string> note)
        {
            var kept = new List<Row>(rows.Count);
            foreach (Row row in rows.OrderBy(row => row.Frame).ThenBy(row => row.Sample.Id))
            {
                Row? last = kept.LastOrDefault();
                if (last is null || last.Frame != row.Frame || last.Sample.Id != row.Sample.Id)
                {
                    kept.Add(row);
                }
                else if (last.Sample.Position != row.Sample.Position)
                {
                    throw new InputException(
                        $"line {row.Line}: id {row.Sample.Id} is already somewhere else in frame {row.Frame}, on line {last.Line}; "
                        + "remove one of them, or add a header if the columns are not `id frame x y [z]`");
                }
            }

            if (kept.Count < rows.Count)
            {
                note($"left out rows that repeat another: {rows.Count - kept.Count}");
            }

            return kept;
        }

        /// <summary>
        /// A file that holds every tenth frame gives one tick for each of those. A stretch with no rows gives one
        /// empty tick however long it is, so that a frame number never decides how long the run takes.
        /// </summary>
        private static Motion ToTicks(List<Row> rows, Action<string> note)
        {
            var frames = rows.GroupBy(row => (BigInteger)row.Frame, row => row.Sample).ToList();
            var steps = frames.Zip(frames.Skip(1), (earlier, later) => later.Key - earlier.Key).ToList();
            BigInteger stride = steps.Aggregate(BigInteger.Zero, BigInteger.GreatestCommonDivisor);
            if (stride > 1)
            {
                note($"frames are {stride} apart, so {stride} frames make one tick");
            }

            var ticks = new List<Sample[]>();
            for (int i = 0; i < frames.Count; i++)
            {
                if (i > 0 && steps[i - 1] > stride)
                {
                    ticks.Add(Array.Empty<Sample>());
                }

                ticks.Add(frames[i].ToArray());
            }

            if (ticks.Count > frames.Count)
            {
                note($"stretches of frames without rows, each played as one empty tick: {ticks.Count - frames.Count}");
            }

            return new Motion(ticks);
        }
    }
}
