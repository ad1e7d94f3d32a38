using System;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests.Net
{
    public sealed class SnapshotTests : WorldFixture
    {
        [Test]
        public void DeltasCarryAWorldToAnother()
        {
            Refused(ErrorKind.InvalidState, "its own write and read", () =>
            {
                using var refused = new Snapshot();
                refused.Capture(World);
            });
            World source = WithoutFormatters(), other = WithoutFormatters();
            using Snapshot sent = new Snapshot(), baseline = new Snapshot(), received = new Snapshot();
            var profile = new Profile();
            Entity entity = source.Spawn(new Thing(), default(Health), profile);
            for (int round = 1; round <= 5; round++)
            {
                (source.Get<Health>(entity).Value, profile.Name) = (round, $"round {round}");
                source.Spawn(new Coarse());
                sent.Capture(source);
                byte[] delta = new byte[sent.MaxDeltaSize];
                int size = sent.WriteDelta(baseline, delta);
                Refused(ErrorKind.Corrupt, "delta", () => received.ReadDelta(received, delta.AsSpan(0, size - 1)));
                Assert.AreEqual(size, received.ReadDelta(received, delta.AsSpan(0, size)));
                received.Apply(other);
                baseline.CopyFrom(sent);

                Entity copy = other.Query().With<Thing>().ToArray()[0];
                Assert.AreEqual((round, profile.Name, 1L + round), (other.Read<Health>(copy).Value, other.Read<Profile>(copy).Name, other.Stats.Entities));
            }

            Assert.AreEqual(received.BlockLength(0), received.CopyBlock(0, new uint[1000]));
            Assert.AreEqual(0, Garbage(() => sent.Capture(source)));
        }

        [Test]
        public void WordDeltaRoundTrips()
        {
            uint[] baseline = { 1, 2, uint.MaxValue }, current = { 1, 9, 0, 4 }, words = { 1, 2, uint.MaxValue, 0 };
            byte[] delta = new byte[WordDelta.MaxSize(current.Length)];
            Assert.AreEqual(7, WordDelta.Encode(baseline, current, delta));
            Assert.AreEqual(7, WordDelta.Apply(delta, words));
            Assert.AreEqual(current, words);
            Refused(ErrorKind.Corrupt, "word 3", () => WordDelta.Apply(delta, baseline));
        }

        [Test]
        public void WordsAndBitsRoundTripWithoutGarbage()
        {
            bool isSame = false;
            Assert.AreEqual(0, Garbage(() =>
            {
                Span<uint> words = stackalloc uint[8];
                var writer = new WordWriter(words);
                writer.Write(-1.255f, accuracy: 10);
                writer.Write(float.NaN, accuracy: 10);
                writer.Write(ulong.MaxValue - 1);
                writer.Write(stackalloc byte[] { 4, 5 }, capacity: 5);
                var reader = new WordReader(words);
                isSame = reader.ReadFloat(10) == -1.3f && reader.ReadInt32() == 0 && reader.ReadUInt64() == ulong.MaxValue - 1 && reader.ReadBytes(5)[1] == 5 && reader.Remaining == 1;

                var bits = new BitWriter(stackalloc byte[9]);
                bits.Write(true);
                bits.Write(0xFF02, 3);
                bits.Write(0x8000_0000_0000_0001, 64);
                var back = new BitReader(bits.Written);
                isSame &= bits.Written[0] == 0b1_0101 && back.ReadBool() && back.Read(3) == 2 && back.Read(64) == 0x8000_0000_0000_0001;
            }));
            Assert.That(isSame);
            Refused(ErrorKind.BufferTooSmall, "do not fit", () => new WordWriter(new uint[1]).Write(1UL));
            Refused(ErrorKind.Corrupt, "beyond a buffer", () => new BitReader(new byte[1]).Read(9));
        }

        private World WithoutFormatters() => NewWorld(configure: options => options.Components = type => type.DeclaringType == null && type != typeof(Packed));
    }
}
