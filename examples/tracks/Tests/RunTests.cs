using NUnit.Framework;

namespace Tracks.Tests
{
    public sealed class RunTests
    {
        private static readonly Motion Walkers = Agents.Generate(count: 200, ticks: 200);

        [TestCase(0.0, 1)]
        [TestCase(0.2, 1)]
        [TestCase(0.5, 6)]
        public void EveryStateThatArrivesIsTheServers(double loss, int lag)
        {
            Outcome outcome = Replicate(new Options { Loss = loss, Lag = lag, Clients = 3 });
            CollectionAssert.IsEmpty(outcome.FirstMismatches);
            Assert.Greater(outcome.CheckedStates, 3 * Walkers.EntityTicks * (1 - loss) * 0.4);
        }

        [Test]
        public void EachTickOfLagCostsBytesAndAllCostLessThanWordDeltas()
        {
            long cheaper = 0;
            for (int lag = 1; lag <= 4; lag++)
            {
                Outcome outcome = Replicate(new Options { Lag = lag, Clients = 1 });
                Assert.Greater(outcome.Bytes, cheaper * 1.02, $"at lag {lag}");
                Assert.Less(outcome.Bytes, outcome.WordDeltaBytes * 0.6, $"at lag {lag}");
                cheaper = outcome.Bytes;
            }
        }

        private static Outcome Replicate(Options options) => Run.Replicate(Walkers, options, _ => { });
    }
}
