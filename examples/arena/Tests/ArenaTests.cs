using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Demos;
using NUnit.Framework;
using Tickstone;

namespace Arena.Tests
{
    public sealed class ArenaTests
    {
        private readonly string folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());

        [SetUp]
        public void CreateFolder() => Directory.CreateDirectory(folder);

        [TearDown]
        public void DeleteFolder() => Directory.Delete(folder, recursive: true);

        [Test]
        public void BotsFightWithEverythingAndTheirGoldIsThereInTheNextMatch()
        {
            string database = Path.Combine(folder, "gold.db"), replay = Path.Combine(folder, "match.replay");
            int won;
            using (Stage stage = Skirmish("--bots=2"))
            using (new Bank(database, stage.Match!))
            {
                World world = stage.Server!.World;
                var applied = new System.Collections.Generic.HashSet<AssetId>();
                world.Abilities.Happened += (in AbilityEvent happened) => applied.Add(happened.Asset);
                stage.Server.StartRecording(replay);
                stage.Step(30 * Match.TickRate);

                string[] effects = { "bullet", "burn", "wound" };
                Assert.IsEmpty(effects.Where(name => !applied.Contains(world.Assets.Get<Effect>(name).Id)));
                Assert.IsTrue(applied.Contains(Kit.Of(world).Dash.Id));
                Assert.IsTrue(stage.Audit.Passed, stage.Audit.ToString());
                Assert.Less(stage.Bots[0].World.Query().With<Monster>().Count, stage.Monsters, "A bot sees only what is near.");
                won = world.Read<Loot>(stage.Match!.Heroes[1]).Gold;
                stage.Match.End();
            }

            using Stage next = Skirmish("--bots=1");
            using var bank = new Bank(database, next.Match!);
            Assert.Greater(won, 0);
            Assert.AreEqual(won, bank.SavingsOf(1).Result);

            using var viewer = new World(new WorldOptions { TickRate = Match.TickRate, Assets = next.Server!.World.Assets });
            Replay recording = viewer.StartReplay(File.ReadAllBytes(replay));
            recording.Seek(recording.Info.LastTick);
            viewer.Tick();
            Assert.AreEqual(2, viewer.Query().With<Hero>().Count);
        }

        [Test]
        public void TheAuditFindsAClientThatDiffers()
        {
            using Stage stage = Skirmish("--bots=2");
            stage.Step(2 * Match.TickRate);
            Assert.IsTrue(stage.Audit.Passed);
            stage.Bots[0].World.Query().With<Remote>().Each((Entity _, ref Position position) => position.Value.X += 0.1f);
            stage.Audit.Check(stage.Bots[0]);
            StringAssert.Contains("DIFFER", stage.Audit.ToString());
        }

        [Test]
        public void TheAuditAllowsForWhatTheInspectorDoes()
        {
            using Stage stage = Skirmish("--bots=2");
            stage.Step(2 * Match.TickRate);
            for (int health = 40; health < 60; health++)
            {
                stage.Server!.World.Abilities.SetAttribute(stage.Match!.Heroes[1], "Health", health);
                stage.Step();
            }

            stage.Server!.World.Tick(130);
            stage.Step(Match.TickRate);
            Assert.IsTrue(stage.Audit.Passed, stage.Audit.ToString());
        }

        [Test]
        public void AFallenHeroWakesAtCampAndOneWhoLeavesIsRetired()
        {
            using Stage stage = Skirmish("--bots=1", "--loss=0");
            stage.Step(2 * Match.TickRate);
            (World world, Entity hero) = (stage.Server!.World, stage.Match!.Heroes[1]);
            world.Abilities.SetAttribute(hero, "Health", 0);
            world.Abilities.Resolve();
            Assert.AreEqual((Level.Camp(1), 100f), (world.Read<Position>(hero).Value, world.Abilities.Attribute(hero, "Health")));

            stage.RemoveBot(stage.Bots[0]);
            stage.Step(Match.TickRate);
            Assert.IsFalse(world.IsAlive(hero));
        }

        [Test]
        public void TheDemoReportsItsMatch()
        {
            using var output = new StringWriter();
            Assert.IsTrue(Demo.Run(Options.Parse("--seconds=2", "--bots=2", "--data", folder), output), output.ToString());
            StringAssert.IsMatch("(?s)Inspector: http://127.0.0.1.*Server tick.*agree.*In the bank", output.ToString());
        }

        [TestCase("--seconds 0", "--seconds takes a whole number from 1")]
        [TestCase("--serve --join 127.0.0.1:1", "cannot go with --serve")]
        [TestCase("--listen 127.0.0.1:1", "goes with --serve")]
        [TestCase("--bench --bots 2", "takes no other option")]
        [TestCase("--bots 0", "only --serve")]
        [TestCase("--heroes 3", "there is no option --heroes")]
        public void ABadCommandLineIsRefusedWithItsCause(string line, string message) =>
            StringAssert.Contains(message, Assert.Throws<InputException>(() => Options.Parse(line.Split(' '))).Message);

        /// <summary>The game with a tenth of its monsters, since the tests' library is not optimised.</summary>
        private static Stage Skirmish(params string[] arguments) => new Stage(
            Options.Parse(arguments),
            AssetSet.Load(Directory.GetFiles(Stage.AssetFolder).Select(path => new AssetFile(path, Regex.Replace(File.ReadAllText(path), @"(""UpTo"": \d+)0", "$1")))));
    }
}
