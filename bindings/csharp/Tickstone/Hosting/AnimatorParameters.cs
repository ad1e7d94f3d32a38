#nullable enable
using System;

namespace Tickstone.Hosting
{
    /// <summary>One value of <see cref="AnimatorParameters"/>.</summary>
    public struct AnimatorSlot
    {
        /// <summary>The hash of the parameter's name.</summary>
        public uint Key;

        /// <summary>An integer, a bool as 0 or 1, a float in hundredths, or how often a trigger has fired.</summary>
        public int Value;
    }

    /// <summary>
    /// Up to 64 parameters of an entity's animation, by name. List it in a replicator, and set it in gameplay code, predicted or not.
    /// A trigger is a count, so it survives packet loss and fires once despite rollbacks.
    /// </summary>
    [Networkable]
    public partial struct AnimatorParameters
    {
        internal const int StepsPerUnit = 100;

        /// <summary>The parameters that have been set, in that order.</summary>
        [Networked]
        public FixedList64<AnimatorSlot> Slots;

        /// <summary>Sets an integer.</summary>
        public void SetInteger(string name, int value) => Set(KeyOf(name), value);

        /// <summary>Sets a bool.</summary>
        public void SetBool(string name, bool value) => Set(KeyOf(name), value ? 1 : 0);

        /// <summary>Sets a float, to the nearest hundredth. NaN is zero.</summary>
        public void SetFloat(string name, float value) => Set(KeyOf(name), Round((double)value * StepsPerUnit));

        /// <summary>Fires a trigger.</summary>
        public void SetTrigger(string name) => Set(KeyOf(name), unchecked((Find(KeyOf(name)) ?? 0) + 1));

        internal static uint KeyOf(string name)
        {
            ulong hash = NameHash.Of(name);
            return unchecked((uint)(hash ^ (hash >> 32)));
        }

        internal static int Round(double value) => double.IsNaN(value) ? 0 : (int)Math.Clamp(Math.Round(value), int.MinValue, int.MaxValue);

        internal readonly int? Find(uint key) => IndexOf(key) is int index and >= 0 ? Slots[index].Value : (int?)null;

        internal void Set(uint key, int value)
        {
            var slot = new AnimatorSlot { Key = key, Value = value };
            if (IndexOf(key) is int index and >= 0)
            {
                Slots[index] = slot;
            }
            else if (!Slots.TryAdd(slot))
            {
                throw new TickstoneException(ErrorKind.LimitReached, $"An entity can have at most {Slots.Capacity} animator parameters.");
            }
        }

        private readonly int IndexOf(uint key)
        {
            int index = Slots.Count - 1;
            while (index >= 0 && Slots[index].Key != key)
            {
                index--;
            }

            return index;
        }
    }
}
