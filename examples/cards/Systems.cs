using Tickstone;

namespace Cards
{
    [EcsSystem(Phase.FixedUpdate)]
    public sealed partial class StartTurn
    {
        private static void Run(World world, in Turn turn)
        {
            Entity duellist = turn.Duellist;
            world.Add<Played>(duellist);
            world.Abilities.ApplyEffect(duellist, world.Assets.Get<Effect>("new turn"));
            world.Abilities.Resolve();
        }
    }

    /// <summary>A card that cannot be played stays in the hand.</summary>
    [EcsSystem(Phase.FixedUpdate, After = new[] { typeof(StartTurn) })]
    public sealed partial class PlayCards
    {
        private static void Run(World world, in Turn turn)
        {
            (Entity entity, byte move) = (turn.Duellist, turn.Move);
            (Duellist duellist, Played played) = (world.Get<Duellist>(entity), world.Get<Played>(entity));
            for (int place = 0, left = 0; left < duellist.Hand.Count; place++)
            {
                AssetRef<Card> card = duellist.Hand[left];
                if ((move >> place & 1) != 0 && world.Abilities.Activate(entity, world.Assets.Get(card).Ability, duellist.Foe))
                {
                    duellist.Hand.RemoveAt(left);
                    played.Cards.Add(card);
                    world.Abilities.Resolve();
                }
                else
                {
                    left++;
                }
            }
        }
    }

    [EcsSystem(Phase.FixedUpdate, After = new[] { typeof(PlayCards) })]
    public sealed partial class EndTurn
    {
        private static void Each(Entity entity, Duellist duellist, in Played played, ref Turn turn, Commands commands)
        {
            duellist.Discards.AddRange(played.Cards);
            commands.Remove<Played>(entity);
            turn.Duellist = duellist.Foe;
        }
    }

    [EcsSystem(Phase.FixedUpdate, After = new[] { typeof(EndTurn) })]
    public sealed partial class Draw
    {
        public const int HandSize = 5;

        public static void FillHand(Duellist duellist, ref RandomStream random)
        {
            while (duellist.Hand.Count < HandSize && duellist.Deck.Count + duellist.Discards.Count > 0)
            {
                if (duellist.Deck.Count == 0)
                {
                    (duellist.Deck, duellist.Discards) = (duellist.Discards, duellist.Deck);
                }

                int drawn = random.NextBelow(duellist.Deck.Count);
                duellist.Hand.Add(duellist.Deck[drawn]);
                duellist.Deck.RemoveAt(drawn);
            }
        }

        private static void Each(Duellist duellist, ref RandomStream random) => FillHand(duellist, ref random);
    }
}
