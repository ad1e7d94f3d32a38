using System.Collections.Generic;
using Tickstone;

namespace Cards
{
    /// <summary>A kind of card.</summary>
    [NetAssetObject]
    public sealed partial class Card
    {
        /// <summary>How many of it a deck has.</summary>
        [AssetField(Min = 1, Max = 10)]
        public int Copies { get; private set; } = 1;

        /// <summary>What playing it does.</summary>
        public Ability Ability { get; private set; } = null!;
    }

    [Component]
    public sealed partial class Duellist
    {
        public string Name = "";
        public Entity Foe;
        public List<AssetRef<Card>> Deck = new List<AssetRef<Card>>();
        public List<AssetRef<Card>> Hand = new List<AssetRef<Card>>();
        public List<AssetRef<Card>> Discards = new List<AssetRef<Card>>();
    }

    /// <summary>The cards that lie on the table during a turn. The object comes from a pool, and its list is empty again each time.</summary>
    [Component]
    public sealed partial class Played
    {
        public List<AssetRef<Card>> Cards = new List<AssetRef<Card>>();
    }

    [Component(Storage.Singleton)]
    public partial struct Turn
    {
        public Entity Duellist;

        /// <summary>A bit for each card of the hand that is to be played, from the left.</summary>
        public byte Move;
    }
}
