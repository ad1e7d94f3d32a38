using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using NUnit.Framework;

namespace Tickstone.Tests
{
    /// <summary>A public surface still has every line of its record in api/. With TICKSTONE_BLESS set, what is new is added.</summary>
    internal static class SurfaceRecord
    {
        public static void Check(string record, IEnumerable<string> lines)
        {
            string[] surface = lines.Distinct().OrderBy(line => line, StringComparer.Ordinal).ToArray();
            Assert.IsEmpty(File.ReadAllLines(record).Except(surface).ToArray(), $"Programs may rely on these lines of {record}, which are no longer true.");
            if (Environment.GetEnvironmentVariable("TICKSTONE_BLESS") != null)
            {
                File.WriteAllText(record, string.Concat(surface.Select(line => line + "\n")));
            }

            Assert.IsEmpty(surface.Except(File.ReadAllLines(record)).ToArray(), $"{record} lacks what is new. Run `cargo xtask test csharp` with TICKSTONE_BLESS=1.");
        }
    }
}
