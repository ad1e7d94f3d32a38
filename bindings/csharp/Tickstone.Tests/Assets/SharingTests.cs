using System;
using System.Collections.Generic;
using NUnit.Framework;
using Tickstone.Hosting;

namespace Tickstone.Tests.Assets
{
    public sealed partial class SharingTests : Net.MatchFixture
    {
        private const string Cards = "[{'$type': 'Card', 'name': 'spark', 'Cost': 2, 'Guid': 18446744073709551614}, {'$type': 'Card', 'name': 'bolt'}]";

        [Test]
        public void AReferenceIsNetworkedAndSaved()
        {
            World Game() => NewGame(options => (options.Assets, options.Components) = (LoadingTests.Load(Cards), type => type.DeclaringType == null || type.DeclaringType == typeof(SharingTests)));
            World.Assets = LoadingTests.Load(Cards);
            World.Destroy(World.Spawn(new Holder()));
            Serve();
            Join(world: Game());
            Card spark = World.Assets.Get<Card>("spark");
            Entity holder = World.Spawn(new Holder(), new Held { Card = spark }, new Hand { Cards = { World.Assets.Get<Card>("bolt"), spark } });
            RunUntil(() => !Copy(holder).IsNull);
            Assert.AreEqual("spark", Client.World.Assets.Get(Seen<Held>(holder).Card).Name);
            Assert.AreEqual("bolt", Client.World.Assets.Get(Client.World.Read<Hand>(Copy(holder)).Cards[0]).Name);

            World restored = Game();
            restored.Restore(World.Save());
            Assert.IsTrue(restored.Read<Held>(holder).Card == spark && restored.Read<Hand>(holder).Cards[1] == spark);
        }

        [Test]
        public void AClientWithOtherAssetsIsToldWhich()
        {
            World.Assets = LoadingTests.Load(Cards);
            Serve();
            Client client = Join(world: NewGame(options => options.Assets = LoadingTests.Load(Cards.Replace("2,", "3,", StringComparison.Ordinal))));
            Assert.AreEqual(DisconnectKind.AssetMismatch, client.Ending?.Kind);
            StringAssert.Contains("different: 'spark'", client.Ending?.Message);
        }

        [Test]
        public void AParallelSystemReadsAssets()
        {
            World world = NewWorld(threads: 2, options => options.Assets = LoadingTests.Load(Cards));
            world.AddSystem(new Pay());
            Entity entity = world.Spawn(new Held { Card = world.Assets.Get<Card>("spark") });
            GC.Collect();
            GC.WaitForPendingFinalizers();
            world.Tick(3);
            Assert.AreEqual(6, world.Read<Held>(entity).Paid);
        }

        [Test]
        public void ASessionsWorldsShareOneSet()
        {
            var options = new SessionOptions { Mode = SessionMode.Host, LocalClients = 1, Server = { Address = "127.0.0.1:0", OpenForDevelopment = true } };
            (options.World.Assets, options.World.Systems, options.World.Components) = (LoadingTests.Load(Cards), _ => false, _ => false);
            using var session = new Session(options);
            Assert.AreSame(options.World.Assets, session.Peers[1].World.Assets);
            session.SetAssets(LoadingTests.Load("{'$type': 'Card', 'name': 'only'}"));
            Assert.AreEqual((1, 1), (session.Peers[0].World.Assets.Count, session.Peers[1].World.Assets.Count));
        }

        [Networkable] public partial struct Held { [Networked] public AssetRef<Card> Card; public int Paid; }

        [Networkable] public sealed partial class Hand { [Networked, Capacity(4)] public List<AssetRef<Card>> Cards = new List<AssetRef<Card>>(); }

        [Replicator(typeof(Held), typeof(Hand))] public sealed partial class Holder { }

        [EcsSystem(Parallel = true)]
        public sealed partial class Pay
        {
            private void Each(ref Held held, AssetSet assets) => held.Paid += assets.Get(held.Card).Cost;
        }
    }
}
