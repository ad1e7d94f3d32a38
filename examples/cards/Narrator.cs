using System.IO;
using System.Linq;
using Tickstone;

namespace Cards
{
    /// <summary>Writes down what happens in a duel. It changes nothing.</summary>
    public sealed class Narrator
    {
        private readonly Duel duel;
        private readonly World world;
        private readonly TextWriter log;

        public Narrator(Duel duel, TextWriter log)
        {
            (this.duel, world, this.log) = (duel, duel.World, log);
            world.Abilities.Happened += Tell;
        }

        public void AnnounceTurn()
        {
            Duellist duellist = world.Read<Duellist>(duel.Next);
            string hand = string.Join(", ", duellist.Hand.Select(card => world.Assets.Get(card).Name));
            log.WriteLine($"Turn {world.Time.Tick + 1}: {duellist.Name}, at {world.Abilities.Attribute(duel.Next, "Health")} health, holds {hand}");
        }

        public void AnnounceResult()
        {
            Entity[] standing = new[] { duel.Next, world.Read<Duellist>(duel.Next).Foe }.Where(duellist => !duel.IsDefeated(duellist)).ToArray();
            log.WriteLine(standing.Length == 1 ? $"{world.Read<Duellist>(standing[0]).Name} wins." : "It is a draw.");
        }

        private void Tell(in AbilityEvent happened)
        {
            string who = world.Read<Duellist>(happened.Entity).Name, name = world.Abilities.NameOf(happened.Name);
            string asset = world.Assets.TryGet(happened.Asset, out Asset? found) ? found.Name : "a hit";
            AssetId id = happened.Asset;
            string? line = happened.Kind switch
            {
                AbilityEventKind.AbilityActivated => $"  {who} plays {world.Assets.All<Card>().First(card => card.Ability.Id == id).Name}",
                AbilityEventKind.AbilityCancelled => $"    {who}'s {asset} is interrupted",
                AbilityEventKind.AttributeChanged when name != "Energy" && asset != "new turn" => $"    {who}: {name} {happened.Old} -> {happened.Value}, from {asset}",
                AbilityEventKind.EffectApplied when world.Abilities.EffectsOn(happened.Entity).ToArray().Any(status => status.Effect.Id == id) =>
                    $"    {who} has {asset}" + (happened.Value > 1 ? $" x{happened.Value}" : ""),
                AbilityEventKind.EffectRefused => $"    {who} is immune to {asset}",
                AbilityEventKind.EffectRemoved or AbilityEventKind.EffectExpired => $"    {who} no longer has {asset}",
                _ => null,
            };
            if (line != null)
            {
                log.WriteLine(line);
            }
        }
    }
}
