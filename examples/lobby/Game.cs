using System;
using System.Collections.Generic;
using Tickstone;

namespace Lobby
{
    [Component] internal sealed partial class Profile { public string Name = ""; }

    [Component] internal partial struct Bag { public long Gold; }

    [Component] internal sealed partial class Weapons { public List<string> Names = new(); }

    [Component] internal partial struct Treasury { public long Gold; }

    /// <summary>What the game's rules do not allow. Like any exception, it undoes the request.</summary>
    internal sealed class RuleException : Exception
    {
        private RuleException(string message)
            : base(message)
        {
        }

        public static void Unless(bool isAllowed, string message)
        {
            if (!isAllowed)
            {
                throw new RuleException(message);
            }
        }
    }

    [ServiceSystem]
    internal sealed partial record CreatePlayer(string Name)
    {
        private const int FirstGold = 20;

        private long Run(Stored<Profile> profile, Stored<Bag> bag, Stored<Weapons> weapons)
        {
            RuleException.Unless(!profile.HasValue, "That player exists already.");
            profile.Set(new Profile { Name = Name });
            weapons.Set(new Weapons());
            return bag.GetOrCreate().Gold = FirstGold;
        }
    }

    [ServiceSystem]
    internal sealed partial record BuyWeapon(string Weapon)
    {
        private const int Price = 5;

        private long Run(ref Bag bag, Weapons weapons)
        {
            RuleException.Unless(bag.Gold >= Price, $"A weapon costs {Price} gold.");
            weapons.Names.Add(Weapon);
            return bag.Gold -= Price;
        }
    }

    [ServiceSystem]
    internal sealed partial record ListWeapons
    {
        private List<string> Run(in Weapons weapons) => weapons.Names;
    }

    /// <summary>The first key sells a weapon to the second.</summary>
    [ServiceSystem]
    internal sealed partial record Trade(string Weapon, int Price)
    {
        private long Run(ref Bag seller, Weapons sold, [OfKey(1)] ref Bag buyer, [OfKey(1)] Weapons bought)
        {
            RuleException.Unless(sold.Names.Remove(Weapon), "The seller has no such weapon.");
            RuleException.Unless(Price >= 0 && Price <= buyer.Gold, "The buyer cannot pay that.");
            bought.Names.Add(Weapon);
            buyer.Gold -= Price;
            return seller.Gold += Price;
        }
    }

    /// <summary>The first key is a player, and the second a guild.</summary>
    [ServiceSystem]
    internal sealed partial record Donate(int Gold)
    {
        private long Run(ref Bag bag, [OfKey(1)] Stored<Treasury> treasury)
        {
            RuleException.Unless(Gold > 0 && Gold <= bag.Gold, "The player cannot give that.");
            bag.Gold -= Gold;
            return treasury.GetOrCreate().Gold += Gold;
        }
    }
}
