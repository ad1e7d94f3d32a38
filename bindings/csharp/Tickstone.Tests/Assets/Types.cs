using System;
using System.Collections.Generic;

namespace Tickstone.Tests.Assets
{
    public enum School : byte { Fire = 1, Frost = 5 }

    [Flags] public enum Targets : ulong { None = 0, Friends = 1, Foes = 1UL << 63 }

    /// <summary>Something to <c>play</c>, as a <see cref="Step"/> &amp; more.</summary>
    [NetAssetObject, FormerName("Old.Spell")]
    public partial class Card : ICheckedAsset
    {
        [AssetField(Min = 0, Max = 10), FormerName("Price")] public int Cost = 1;
        public float Weight = 0.1f;
        public ulong Serial;
        public string Text = "\"Hi\"\n";
        public string? Note;
        public int? Limit;
        public School School = School.Fire;
        public Targets Targets;
        public Vec3 Offset = new Vec3(0, 1, 0);
        public System.Numerics.Quaternion Turn = System.Numerics.Quaternion.Identity;
        public Card? Upgrade;
        public AssetRef<Card> Counter;
        public Asset? Anything;
        public Step Opening = new Damage { Amount = 2 };
        public Reach Reach;
        public List<Step> Steps = new List<Step>();
        public int[][] Grid = { new[] { 1, 2 } };
        [Transient] public object? Cache;
        [AssetField] private bool secret = true;

        public IReadOnlyDictionary<string, double> Bonuses { get; private set; } = new Dictionary<string, double> { ["luck"] = 0.5 };

        public bool IsSecret => secret;

        public void Check(AssetCheck check)
        {
            if (Upgrade?.Cost < Cost)
            {
                check.Report(nameof(Upgrade), "an upgrade must not be cheaper");
            }
        }
    }

    [NetAssetObject]
    public sealed partial class Relic : Card
    {
        [AssetField(Min = 1)] public int Charges;

        private Relic() => Cost = 7;
    }

    [AssetData] public abstract partial class Step { public float Delay = 0.5f; }

    [AssetData] public sealed partial class Damage : Step { [AssetField(Required = true, Shorthand = true)] public int Amount; }

    [AssetData] public sealed partial class Repeat : Step { public Step[] Steps = Array.Empty<Step>(); }

    [AssetData] public partial struct Reach { public Bounds Across; public Card? Blocker; }

    [AssetData] public partial struct Bounds { public short Near, Far; }

    [NetAssetObject] public sealed partial class Trap : Trigger { public Card Card = null!; }

#nullable disable
    [NetAssetObject] public sealed partial class Plain : Asset { public Card Card; public Step Step; public string Text; public List<int> Numbers; }
#nullable restore
}
