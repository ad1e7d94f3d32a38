using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Tickstone.Tests.Net
{
    public sealed class ReplicationTests : MatchFixture
    {
        [Test]
        public void EveryKindOfFieldArrives()
        {
            ServeOne();
            var sent = new Everything
            {
                Tiny = sbyte.MinValue,
                Small = ushort.MaxValue,
                Large = long.MinValue,
                Precise = Math.PI,
                Mood = Mood.Calm,
                Where = new Vec3(1.25f, 0, -3),
                Turn = Quat.FromYaw(1),
                Skin = new AssetId(ulong.MaxValue),
                Inner = new Inner { Depth = 0.5f, Flag = true },
                Name = "Zoë",
                Property = 7,
            };
            sent.Items.Add(-4);
            Entity entity = World.Spawn(new Thing(), sent);
            Run();
            Assert.AreEqual(sent, Seen<Everything>(entity));
        }

        [Test]
        public void HooksAndEventsTellOfSpawnsChangesAndDespawns()
        {
            ServeOne();
            Client.Spawned += (entity, replicator) => Client.World.Log($"{replicator.Type.Name} with {Client.World.Read<Health>(entity).Value}");
            Client.Despawned += (entity, _) => Client.World.Log($"alive: {Client.World.IsAlive(entity)}");
            Entity entity = World.Spawn(new Thing(), new Health { Value = 5, Potions = 2, Local = 9 });
            Run();
            Assert.AreEqual(new Health { Value = 5 }, Seen<Health>(entity));
            World.Get<Health>(entity).Value = 4;
            Run();
            World.Add(entity, new Owner(1));
            Run(3);
            Assert.AreEqual(2, Seen<Health>(entity).Potions);
            World.Destroy(entity);
            Run(3);
            Assert.AreEqual(new[] { "Thing with 5", "health 0 to 5", "health 5 to 4", "alive: False" }, Client.World.TakeLog());
            Assert.IsEmpty(World.TakeLog());
        }

        [Test]
        public void HooksRunAfterBothEndsOfACycleAreApplied()
        {
            Serve();
            Entity first = World.Spawn(new Thing());
            World.Add(first, new Friend { Other = World.Spawn(new Thing(), new Friend { Other = first }) });
            Assert.AreEqual(new[] { "mutual", "mutual" }, Join().World.TakeLog());
        }

        [Test]
        public void AClassComponentSendsStringsListsArraysAndObjectsThatMayBeNull()
        {
            ServeOne();
            var profile = new Profile { Name = "Ada", Scores = { 1, 2 }, Notes = "private" };
            Entity entity = World.Spawn(new Thing(), profile);
            Entity local = Client.World.Spawn(new Profile());
            Run();
            Profile seen = Client.World.Read<Profile>(Copy(entity));
            Assert.AreEqual(("Ada", "1 2", true), (seen.Name, string.Join(" ", seen.Scores), seen is { Weights: null, Pet: null, Notes: null }));

            Client.World.Get<Profile>(local).Name = "mine";
            (profile.Name, profile.Weights, profile.Pet) = ("Bea", new[] { 0.5f }, new Pet { Name = "Rex", Toy = entity });
            profile.Scores.AddRange(new[] { 3, 4 });
            Run();
            Assert.AreEqual(("1 2 3", 0.5f, "Rex", Copy(entity)), (string.Join(" ", seen.Scores), seen.Weights!.Single(), seen.Pet!.Name, seen.Pet.Toy));
            Assert.AreEqual(new[] { "name '' to 'Ada'", "name 'Ada' to 'Bea'" }, Client.World.TakeLog());
            Assert.AreEqual(("mine", 1L), (Client.World.Read<Profile>(local).Name, World.Stats.Truncations));

            profile.Pet = null;
            Run();
            Assert.IsNull(seen.Pet);
        }

        [Test]
        public void AReplicatorCanOverrideAccuraciesOrFormatAComponentItself()
        {
            ServeOne();
            Entity coarse = World.Spawn(new Coarse(), new Position(1.3f, 0, 0), new Health { Value = 5 });
            Entity packed = World.Spawn(new Packed(), new Owner(1), new Health { Value = 57 });
            Entity foreign = World.Spawn(new Packed(), new Health { Value = 57 });
            Run();
            World.Get<Health>(packed).Value = 59;
            Run();
            World.Get<Health>(packed).Value = 61;
            Run();
            Assert.AreEqual((1.5f, 0, 60), (Seen<Position>(coarse).Value.X, Seen<Health>(coarse).Value, Seen<Health>(packed).Value));
            Assert.AreEqual(0, Seen<Health>(foreign).Value, "Health has a member that is for the owner only");
            Assert.AreEqual(new[] { "health 0 to 50", "health 50 to 60" }, Client.World.TakeLog());
        }

        [Test]
        public void OnPostWriteRunsOnceAValueHasBeenSent()
        {
            Serve(options => options.SendInterval = 3);
            Join();
            Entity entity = World.Spawn(new Thing(), new Flash { Count = 2 });
            Entity unsent = World.Spawn(new Flash { Count = 2 });
            RunUntil(() => !Copy(entity).IsNull);
            Assert.AreEqual((2, 0, 2), (Seen<Flash>(entity).Count, World.Read<Flash>(entity).Count, World.Read<Flash>(unsent).Count));
        }

        [Test]
        public void DistanceRulesAndSingletonsDecideWhatIsSent()
        {
            Serve(options => options.ViewDistance = 10);
            Join();
            World.Spawn(new Viewer(), new Owner(1), new Position(0, 0, 0));
            World.SetSingleton(new Score { Points = 3 });
            Entity[] things = new[] { 5, 6, 50, 60 }.Select(x => World.Spawn(new Thing(), new Position(x, 0, 0))).Append(World.Spawn(new Coarse(), new Position(70, 0, 0))).ToArray();
            Server.SetVisibility(things[1], 1, Visibility.Hidden);
            Server.SetVisibility(things[2], Visibility.Shown);
            Run();
            Assert.AreEqual(new[] { true, false, true, false, true }, things.Select(thing => !Copy(thing).IsNull && Server.IsVisible(thing, 1)).ToArray());
            Assert.AreEqual(3, Client.World.ReadSingleton<Score>().Points);
            Assert.That(Server.TrafficOf(1).Exists(row => row is { Replicator: "Tickstone.Tests.Net.Thing", Component: "Tickstone.Position", Field: "Value", Bits: > 0 }));
        }

        [Test]
        public void PlacedObjectsBindOnceTheLevelIsLoaded()
        {
            ServeOne();
            var doors = new Dictionary<World, Entity>();
            foreach (NetPeer peer in new NetPeer[] { Server, Client })
            {
                peer.LoadLevel += level =>
                {
                    doors[peer.World] = peer.World.Spawn(new Thing(), new InLevel(level, 12), default(Health));
                    peer.FinishLoading(level);
                };
                peer.UnloadLevel += level => peer.World.Log($"unload {level}");
            }

            Server.LevelLoaded += (client, level) => World.Log($"{client} has {level}");
            Server.ChangeLevel("castle");
            Run(5);
            Assert.AreEqual(doors[Client.World], Copy(doors[World]));
            Server.RemoveLevel("castle");
            Run(5);
            Assert.AreEqual(new[] { "1 has castle", "unload castle" }, World.TakeLog());
            Assert.AreEqual(("unload castle", 0L), (Client.World.TakeLog().Single(), Client.World.Stats.Entities));
        }

        [Test]
        public void AFrameOfAPredictedMatchMakesNoGarbage()
        {
            ServeOne(roundTripMs: 100);
            Entity player = SpawnPlayer(1), other = World.Spawn(new Thing(), new Position(0, 0, 0), new Profile { Name = "Ada" }, default(Flash));
            int gold = 0;
            Client.World.OnReceived<Reward>((reward, _) => gold += reward.Gold);
            Run(60);
            long garbage = Garbage(() =>
            {
                for (int frame = 0; frame < 70; frame++)
                {
                    Client.World.SetInput(new Move { Direction = Vec3.Right });
                    World.Get<Position>(other).Value.X++;
                    World.Get<Position>(player).Value.Y++;
                    World.Send(new Reward { Gold = 1 }, player);
                    Run();
                }
            });
            Assert.AreEqual((0L, true), (garbage, gold > 100 && Client.Stats.Rollbacks > 100));
        }
    }
}
