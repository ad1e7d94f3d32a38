using System;
using System.IO;
using System.Linq;
using System.Text;
using NUnit.Framework;

namespace Tickstone.Tests.Assets
{
    public sealed class LoadingTests : Ecs.WorldFixture
    {
        /// <summary>Single quotes stand for double ones.</summary>
        public static AssetSet Load(string json) => AssetSet.Load(new[] { new AssetFile("a.json", json.Replace('\'', '"')) });

        [Test]
        public void EveryKindOfMemberIsLoaded()
        {
            AssetSet assets = Load(@"[{'$type': 'Card', 'name': 'é', 'Guid': 7, 'Price': 3, 'Weight': 2.5, 'Serial': 18446744073709551615, 'Text': 'Zap', 'Note': 'n',
                'Limit': -4, 'School': 'frost', 'Targets': 'Friends, Foes', 'Offset': [1, 2, 3], 'Turn': {'y': 1}, 'Upgrade': 'ring', 'Counter': 7, 'Anything': 'ring',
                'Reach': {'Across': {'Near': -1, 'Far': 9}, 'Blocker': 'é'}, 'Grid': [[], [3]], 'Secret': false, 'Bonuses': {'b': 2, 'a': 1},
                'Steps': [4, {'$type': 'Repeat', 'Delay': 2, 'Steps': [{'$type': 'Damage', 'Amount': 6}]}]},
                {'$type': 'Relic', 'name': 'ring', 'Charges': 2, 'Counter': 'é'}]");
            Card card = assets.Get<Card>("é");
            Relic ring = assets.Get<Relic>("ring");
            Assert.AreEqual((new AssetId(7), 3, 2.5f, ulong.MaxValue, "Zap", "n", (int?)-4), (card.Id, card.Cost, card.Weight, card.Serial, card.Text, card.Note, card.Limit));
            Assert.AreEqual((School.Frost, Targets.Friends | Targets.Foes, new Vec3(1, 2, 3), 1f, false), (card.School, card.Targets, card.Offset, card.Turn.Y, card.IsSecret));
            Assert.AreEqual(new object[] { ring, ring, card, card, card }, new object?[] { card.Upgrade, card.Anything, assets.Get(card.Counter), assets.Get(ring.Counter), card.Reach.Blocker });
            Assert.AreEqual((-1, 9), ((int)card.Reach.Across.Near, (int)card.Reach.Across.Far));
            Assert.AreEqual("|3", string.Join("|", card.Grid.Select(row => string.Concat(row))));
            Assert.AreEqual("[a, 1][b, 2]", string.Concat(card.Bonuses));
            Assert.AreEqual((4, 0.5f, 2f), (((Damage)card.Steps[0]).Amount, card.Steps[0].Delay, card.Steps[1].Delay));
            Assert.AreEqual(6, ((Damage)((Repeat)card.Steps[1]).Steps[0]).Amount);
            Assert.AreEqual(new[] { ring, card }, assets.All<Card>());
            Assert.AreEqual((7, 2), (ring.Cost, ring.Charges));
        }

        [Test]
        public void InitializersAreTheDefaultsAndCountInTheHash()
        {
            AssetSet bare = Load("{'$type': 'Spell', 'name': 'c'}");
            Card card = bare.Get<Card>("c");
            Assert.AreEqual((1, 0.1f, "\"Hi\"\n", School.Fire, 2, true), (card.Cost, card.Weight, card.Text, card.School, ((Damage)card.Opening).Amount, card.IsSecret));
            Assert.IsTrue(card.Note == null && card.Limit == null && card.Upgrade == null && card.Counter.IsNull);
            Assert.AreEqual(bare.Hash, Load("{'$type': 'Card', 'name': 'c', 'Cost': 1, 'Weight': 0.1, 'Opening': 2, 'Grid': [[1, 2]], 'Bonuses': {'luck': 0.5}}").Hash);
            Assert.AreNotEqual(bare.Hash, Load("{'$type': 'Card', 'name': 'c', 'Opening': 3}").Hash);

            Plain plain = Load("{'$type': 'Plain', 'name': 'p'}").Get<Plain>("p");
            Assert.IsTrue(plain.Card == null && plain.Step == null && plain.Text.Length == 0 && plain.Numbers.Count == 0);
        }

        [Test]
        public void AGamesTypeStandsForABuiltInBase()
        {
            AssetSet assets = Load(@"[{'$id': '1', '$type': 'Game.Triggers.TriggerMap, Game', 'Triggers': [1049013026812243513], 'Guid': 2939160978917940160, 'name': 'level_1', 'hideFlags': 0},
                {'$type': 'Trap', 'name': 'pit', 'Guid': 1049013026812243513, 'Card': {'name': 'fall'}}]");
            Assert.AreSame(assets.Get<Card>("fall"), ((Trap)assets.Get<TriggerMap>(new AssetId(2939160978917940160)).Triggers.Single()).Card);
        }

        [TestCase("'Card', 'Cots': 1", "c: unknown field 'Cots' in Card; did you mean 'Cost'?")]
        [TestCase("'Card', 'Cost': 11", "c.Cost: it is 11, but must be from 0 to 10")]
        [TestCase("'Card', 'Steps': [{'$type': 'Damage'}]", "c.Steps[0].Amount: it is missing, and has no default")]
        [TestCase("'Card', 'Steps': [{'$type': 'Step'}]", "c.Steps[0]: 'Step' is only a base, so '$type' cannot name it; it can be Damage, Repeat")]
        [TestCase("'Card', 'Upgrade': {'name': 'd', 'Cost': 0}", "c.Upgrade: an upgrade must not be cheaper")]
        [TestCase("'Relic', 'Charges': 0", "c.Charges: it is 0, but must be at least 1")]
        [TestCase("'Trap', 'Card': null", "c.Card: expected the Guid or name of an asset, but found null")]
        public void AFaultNamesItsFileLineAndField(string rest, string expected)
        {
            AssetLoadException refusal = Assert.Throws<AssetLoadException>(() => Load($"{{'name': 'c',\n'$type': {rest}}}"));
            Assert.AreEqual($"a.json:2: {expected}", refusal.Message);
            Assert.AreEqual((ErrorKind.Corrupt, "a.json", 2), (refusal.Kind, refusal.Problems.Single().File, refusal.Problems[0].Line));
        }

        [Test]
        public void AMemberWithNoGoodDefaultMustBeGiven() => Assert.AreEqual(
            new[] { "r.Charges", "t.Card" },
            Assert.Throws<AssetLoadException>(() => Load("[{'$type': 'Relic', 'name': 'r'}, {'$type': 'Trap', 'name': 't'}]")).Problems.Select(problem => problem.Path).ToArray());

        [Test]
        public void LookupsExplainAMissAndMakeNoGarbage()
        {
            AssetSet assets = Load("[{'$type': 'Card', 'name': 'spark', 'Guid': 1}, {'$type': 'Plain', 'name': 'spark', 'Guid': 2}]");
            Refused(ErrorKind.NotFound, "did you mean 'spark'?", () => assets.Get<Card>("sprak"));
            Refused(ErrorKind.NotFound, "More than one asset is named 'spark'", () => assets.Get<Asset>("spark"));
            Refused(ErrorKind.NotFound, "the Plain 'spark', which is no Card", () => assets.Get<Card>(new AssetId(2)));
            Refused(ErrorKind.NotFound, "is null", () => assets.Get(default(AssetRef<Card>)));
            Refused(ErrorKind.NotFound, "The set is empty", () => World.Assets.Get<Card>("spark"));
            Assert.AreEqual(0, Garbage(() => assets.Get<Card>(assets.Get((AssetRef<Card>)assets.Get<Card>("spark")).Id)));
        }

        [Test]
        public void TheTypesAreExportedWithWhatTheyMention()
        {
            var types = new AssetTypes(type => type == typeof(Trap));
            StringAssert.Contains("\"Doc\": \"Something to play, as a Step & more.\"", types.ToTypesFile());
            StringAssert.Contains("\"Default\": 0.1,", types.ToTypesFile());
            StringAssert.Contains("Tickstone.Tests.Assets.Bounds", types.ToJsonSchema());
            StringAssert.DoesNotContain("Relic", types.ToJsonSchema());
        }

        [Test]
        public void ABadEditKeepsTheOldSet()
        {
            string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"tickstone-{Guid.NewGuid()}-é")).FullName, file = Path.Combine(folder, "c.json");
            try
            {
                using var watcher = new AssetWatcher(folder);
                Edit("'Cost': 2");
                AssetRef<Card> held = World.Assets.Get<Card>("c");
                Assert.IsNull(watcher.Poll());
                Assert.Throws<AssetLoadException>(() => Edit("'Cost': "));
                Assert.Throws<AssetLoadException>(() => Edit("'Upgrade': {'name': 'd', 'Cost': 0}"));
                Assert.IsNull(watcher.Poll());
                Assert.AreEqual(2, World.Assets.Get(held).Cost);
                Edit("'Cost': 3");
                Assert.AreEqual((3, World.Assets.Hash), (World.Assets.Get(held).Cost, AssetSet.Load(folder).Hash));
                Assert.AreEqual(new[] { file }, AssetFile.PathsIn(folder));

                void Edit(string fields)
                {
                    File.WriteAllText(file, $"{{'$type': 'Card', 'name': 'c', {fields}}}".Replace('\'', '"'), Encoding.Unicode);
                    World.Assets = watcher.Poll() ?? World.Assets;
                }
            }
            finally
            {
                Directory.Delete(folder, recursive: true);
            }

            Assert.AreEqual(ErrorKind.Io, Assert.Throws<AssetLoadException>(() => AssetSet.Load(folder)).Kind);
        }
    }
}
