using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Demos;
using NUnit.Framework;
using Tracks.Reading;

namespace Tracks.Tests
{
    public sealed class TrackFileTests
    {
        /// <summary>What every form of the sample file must read as.</summary>
        private const string Expected = "7@1.5,-2,0.25 8@3,4,5 | 7@1.75,-2,0.25";

        private readonly List<string> notes = new List<string>();

        [SetUp]
        public void ForgetNotes() => notes.Clear();

        [TestCase("7 1 1.5 -2 0.25\n8 1 3 4 5\n7 2 1.75 -2 0.25\n")]
        [TestCase("7\t1\t1.5\t-2\t0.25\r\n8\t1\t3\t4\t5\r\n7\t2\t1.75\t-2\t0.25")]
        [TestCase("  7   1 \t1.5  -2 0.25 \r  8   1 3 4 5\r  7   2 1.75 -2 0.25\r")]
        [TestCase("7,1,1.5,-2,0.25\n8, 1, 3, 4, 5,\n,,,,\n\n7,2,1.75,-2,0.25\n")]
        [TestCase("7;1;1,5;-2;0,25\n8;1;3;4;5\n7;2;1,75;-2;0,25\n")]
        [TestCase("7 1 1,5 -2 0,25\n8 1 3 4 5\n7 2 1,75 -2 0,25\n")]
        [TestCase("\"7\",\"1\",\"1,5\",\"-2\",\"0,25\"\n8,1,3,4,5\n7,2,\"1,75\",-2,\"0,25\"\n")]
        [TestCase("7 1 1.5 -2 0.25\n8;1;3;4;5\n7,2,1.75,-2,0.25\n")]
        [TestCase("# made by a tracker\n7 1 1.5 -2 0.25 # enters\n// 9 1 0 0 0\n8 1 3 4 5\n% note\n7 2 1.75 -2 0.25\n")]
        [TestCase("7.0e+00 1.0 15e-1 \u22122 .25\n8 1 +3 4 5\n7 2 1.75 -2 0.25\n")]
        [TestCase("7 2 1.75 -2 0.25\n8 1 3 4 5\n7 1 1.5 -2 0.25\n")]
        [TestCase("id frame x y z\n7 1 1.5 -2 0.25\n8 1 3 4 5\n\uFEFFid frame x y z\n7 2 1.75 -2 0.25\n")]
        [TestCase("Frame No,Y (m),X (m),Name,Person ID,Z [m]\n1,-2,1.5,\"Lee, A\",7,0.25\n1,4,3,,8,5\n2,-2,1.75,A B,7,0.25\n")]
        [TestCase("# frame id x/m y/m z/m\n1 7 1.5 -2 0.25\n1 8 3 4 5\n2 7 1.75 -2 0.25\n")]
        [TestCase("# x and y for each id in a frame\n7 1 1.5 -2 0.25\n8 1 3 4 5\n7 2 1.75 -2 0.25\n")]
        public void EveryUsualFormReadsTheSameWithNothingToNote(string text)
        {
            Assert.AreEqual(Expected, Describe(Read(text)));
            CollectionAssert.IsEmpty(notes);
        }

        [TestCase("utf-8", true)]
        [TestCase("utf-16", true)]
        [TestCase("utf-16", false)]
        [TestCase("utf-16BE", true)]
        [TestCase("utf-16BE", false)]
        [TestCase("utf-32", true)]
        [TestCase("latin1", false)]
        public void EveryEncodingReadsTheSame(string name, bool withMark)
        {
            string text = (withMark ? "\uFEFF" : "") + "7 1 1.5 -2 0.25\r\n# Jülich\r\n8 1 3 4 5\r\n7 2 1.75 -2 0.25\r\n";
            using var stream = new MemoryStream(Encoding.GetEncoding(name).GetBytes(text));
            Assert.AreEqual(Expected, Describe(TrackFile.Read(stream, 1, notes.Add)));
        }

        [TestCase("1 1 200 -50")]
        [TestCase("id,frame,x,y,z\n1,1,200,-50,")]
        [TestCase("# frame id x y [z]\n9 1 200 -50")]
        public void TheScaleAppliesAndZIsOptional(string text) =>
            Assert.AreEqual("1@2,-0.5,0", Describe(Read(text, scale: 0.01)));

        [TestCase("Corridor, run B\n\nid,frame,x,y\n1,1,2,3", "1@2,3,0", "skipped line 1 ")]
        [TestCase("id,frame,x,y\n-,-,m,m\n1,1,2,3", "1@2,3,0", "skipped line 2 ")]
        [TestCase("Nummer;Bild;x;y\n1;1;2;3", "1@2,3,0", "skipped line 1 ")]
        [TestCase("1;1;2,500;3", "1@2.5,3,0", "'2,500' as a decimal mark")]
        [TestCase("1 1 2 3\n1 1 2 3", "1@2,3,0", "repeat another: 1")]
        [TestCase("1 10 2 3\n1 20 4 5", "1@2,3,0 | 1@4,5,0", "10 frames make one tick")]
        [TestCase("1 -1 2 3\n1 0 2 3\n1 9223372036854775807 4 5", "1@2,3,0 | 1@2,3,0 |  | 1@4,5,0", "one empty tick: 1")]
        public void WhatIsAssumedIsNoted(string text, string expected, string note)
        {
            Assert.AreEqual(expected, Describe(Read(text)));
            StringAssert.Contains(note, notes.Single());
        }

        [Test]
        public void AnIdIsAbsentFromTheFramesThatItSkips() =>
            Assert.AreEqual("1@0,0,0 | 2@0,0,0 | 1@0,0,0", Describe(Read("1 1 0 0\n1 3 0 0\n2 2 0 0")));

        [TestCase("", "there are no rows")]
        [TestCase("# nothing\nid frame x y\n", "there are no rows")]
        [TestCase("1 1 0 0\r\n\r\n1 2 abc 0", "line 3: x is 'abc'")]
        [TestCase("1 1 O.5 0\n1 2 0 0", "line 1: x is 'O.5'")]
        [TestCase("1 one two three\n1 2 0 0", "line 1: frame is 'one'")]
        [TestCase("id frame x y\nlost the signal here\n1 2 0 0", "line 2: id is 'lost'")]
        [TestCase("1 1 0 NaN", "line 1: y is 'NaN'")]
        [TestCase("1 1 1e999 0", "line 1: x is '1e999'")]
        [TestCase("1 1 5000000 0", "line 1: x is 5000000, which is more than 100 km")]
        [TestCase("1 1.5 0 0", "line 1: frame is '1.5', which is not a whole number")]
        [TestCase("99999999999999999999 1 0 0", "line 1: id is '99999999999999999999'")]
        [TestCase("1,1,0,0,0\n1,2,,0,0", "line 2: x is empty")]
        [TestCase("1\t1\t0\t0\t0\n1\t2\t\t0\t0", "line 2: x is empty")]
        [TestCase("1 1 0", "line 1: expected `id frame x y [z]` but found 3 cells")]
        [TestCase("1,1,0,5,0,5", "line 1: expected `id frame x y [z]` but found 6 cells; add a header")]
        [TestCase("1 1 0 0 0\n1 2 0 0", "line 2: expected 5 cells")]
        [TestCase("1 1 0 0\n1 2 0 0 0", "line 2: expected 4 cells")]
        [TestCase("1 1 0 0\nTotal", "line 2: expected 4 cells")]
        [TestCase("1;1;0,5;0\n1;2;1.234;0", "line 2: '1.234' has a point and '0,5' a comma")]
        [TestCase("1;1;1.234,5;0", "without thousands separators")]
        [TestCase("1 1 0 0\n2 1 0 0\n1 1 9 9", "line 3: id 1 is already somewhere else in frame 1, on line 1")]
        [TestCase("frame,who,x,y\n1,1,0,0", "the header has no id column")]
        [TestCase("id,frame,x,y,x\n1,1,0,0,0", "line 1: the header has more than one x column")]
        [TestCase("PK\u0003\u0004\0\0", "line 1: this is not text")]
        public void WhatCannotBeReadIsRefusedByLineAndCause(string text, string message) =>
            StringAssert.Contains(message, Assert.Throws<InputException>(() => Read(text)).Message);

        [TestCase("no-such-file.txt", "no-such-file.txt: there is no such file")]
        [TestCase(".", ".: this is a folder; name a file in it")]
        public void APathThatIsNoFileIsRefused(string path, string message) =>
            Assert.AreEqual(message, Assert.Throws<InputException>(() => TrackFile.Read(path, 1, notes.Add)).Message);

        private static string Describe(Motion motion) =>
            string.Join(" | ", motion.Ticks.Select(samples => string.Join(" ", samples.Select(Describe))));

        private static string Describe(Sample sample) =>
            FormattableString.Invariant($"{sample.Id}@{sample.Position.X},{sample.Position.Y},{sample.Position.Z}");

        private Motion Read(string text, double scale = 1)
        {
            using var stream = new MemoryStream(Encoding.UTF8.GetBytes(text));
            return TrackFile.Read(stream, scale, notes.Add);
        }
    }
}
