#nullable enable
using System.Runtime.CompilerServices;

namespace Bees
{
    /// <summary>
    /// The chances that an average idle bee of one team takes up each task in this tick. They follow the work that is left
    /// undone, which keeps the teams near their starting strength and the stacks from being stripped bare.
    /// </summary>
    public readonly struct Urges
    {
        /// <summary>Each enemy above this share of a team's starting strength draws one hunter.</summary>
        private const float SparedShare = 0.92f;

        /// <summary>This many stacked resources draw one carrier from each team.</summary>
        private const float StockPerFetcher = 4;

        /// <summary>The share of the vacancies that is filled in a second.</summary>
        private const float Eagerness = 4;

        public Urges(in Settings settings, int allies, int enemies, int hunters, int fetchers, int stock, float delta)
        {
            float perVacancy = allies > 0 ? Eagerness * delta / allies : 0;
            Hunt = (enemies - (SparedShare * settings.Bees / 2) - hunters) * perVacancy;
            Fetch = ((stock / StockPerFetcher) - fetchers) * perVacancy;
        }

        /// <summary>Above zero only if there is an enemy.</summary>
        public float Hunt { get; }

        /// <summary>Above zero only if there is a stack.</summary>
        public float Fetch { get; }

        /// <summary>Whether a roll from 0 to 1 sends a bee hunting.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool StartsHunt(in Role role, float roll) => roll < Hunt * role.Aggression;

        /// <summary>Whether the same roll sends it fetching. It counts from the other end, so one roll serves both.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool StartsFetch(in Role role, float roll) => 1 - roll < Fetch * role.Diligence;
    }
}
