using System;
using System.Buffers.Binary;
using System.IO;
using System.IO.Compression;
using System.Linq;
using Bees.Bench;
using Demos;
using NUnit.Framework;

namespace Bees.Tests
{
    public sealed class ProgramTests
    {
        private readonly string folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());

        [SetUp]
        public void CreateFolder() => Directory.CreateDirectory(folder);

        [TearDown]
        public void DeleteFolder() => Directory.Delete(folder, recursive: true);

        [TestCase("--bees 500 --resources 7 --ticks 9 --threads 3 --seed 18446744073709551615 --png a.png")]
        [TestCase("--png=a.png --seed=18446744073709551615 --threads=3 --ticks=9 --resources=7 --bees=500")]
        public void OptionsComeInAnyOrderAndEitherSpelling(string line)
        {
            Options options = Options.Parse(line.Split(' '));
            Assert.AreEqual((new Settings(500, 7), 9, 3, ulong.MaxValue, "a.png"), (options.Settings, options.Ticks, options.Threads, options.Seed, options.Png));
        }

        [TestCase("--bees -1", "--bees takes a whole number from 0 to 2000000, not '-1'")]
        [TestCase("--resources 1e3", "--resources takes")]
        [TestCase("--ticks 0", "--ticks takes a whole number from 1")]
        [TestCase("--threads 257", "--threads takes")]
        [TestCase("--seed", "--seed needs a value")]
        [TestCase("--png --ticks 5", "--png needs a value")]
        [TestCase("--wasps 3", "there is no option --wasps")]
        [TestCase("--bench --bees 5", "--bees cannot go with --bench")]
        public void ABadCommandLineIsRefusedWithItsCause(string line, string message) =>
            StringAssert.Contains(message, Assert.Throws<InputException>(() => Options.Parse(line.Split(' '))).Message);

        [Test]
        public void APictureThatCannotBeWrittenIsRefusedBeforeTheBattle()
        {
            using var output = new StringWriter();
            Options options = Options.Parse(new[] { "--png", Path.Combine(folder, "missing", "field.png") });
            StringAssert.Contains("cannot write", Assert.Throws<InputException>(() => Demo.Run(options, output)).Message);
            Assert.IsEmpty(output.ToString());
        }

        [Test]
        public void TheDemoPrintsTickTimesAndWritesAPictureOfBothTeams()
        {
            using var output = new StringWriter();
            string path = Path.Combine(folder, "field.png");
            Demo.Run(Options.Parse(new[] { "--bees=200", "--ticks=61", "--png", path }), output);
            StringAssert.Contains("99th percentile", output.ToString());

            byte[] file = File.ReadAllBytes(path);
            CollectionAssert.AreEqual(new byte[] { 0x49, 0x45, 0x4E, 0x44, 0xAE, 0x42, 0x60, 0x82 }, file.TakeLast(8), "IEND has a known checksum.");
            byte[] pixels = Scanlines(file);
            foreach (uint colour in new[] { Palette.Yellow, Palette.Blue, Palette.Resource })
            {
                Assert.Greater(pixels.AsSpan().IndexOf(new[] { (byte)(colour >> 16), (byte)(colour >> 8), (byte)colour }), 0);
            }
        }

        [Test]
        public void EachRuntimeKeepsTheOthersFigures()
        {
            string path = Path.Combine(folder, "bench", "bees.json");
            foreach ((string prefix, double value) in new[] { ("", 1), ("mono_", 2.5), ("", 0.25) })
            {
                var report = new Report(prefix);
                report.Add("median_ms", value);
                report.MergeInto(path);
            }

            Assert.AreEqual("{\n  \"median_ms\": 0.25,\n  \"mono_median_ms\": 2.5\n}\n", File.ReadAllText(path));
        }

        private static byte[] Scanlines(byte[] png)
        {
            const int WidthAt = 16, HeightAt = 20, DeflatedAt = 43;
            using var inflate = new DeflateStream(new MemoryStream(png[DeflatedAt..]), CompressionMode.Decompress);
            using var scanlines = new MemoryStream();
            inflate.CopyTo(scanlines);
            int width = BinaryPrimitives.ReadInt32BigEndian(png.AsSpan(WidthAt)), height = BinaryPrimitives.ReadInt32BigEndian(png.AsSpan(HeightAt));
            Assert.AreEqual(height * (1 + (3 * width)), scanlines.Length);
            return scanlines.ToArray();
        }
    }
}
