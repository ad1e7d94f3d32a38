#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Tickstone;

namespace Arena
{
    /// <summary>The gold that a player has won in all matches.</summary>
    [Component]
    public partial struct Savings
    {
        public long Gold;
    }

    [ServiceSystem]
    public partial struct Deposit
    {
        public int Gold;

        private readonly long Run(Stored<Savings> savings) => savings.GetOrCreate().Gold += Gold;
    }

    /// <summary>Stores each player's loot as they leave a match. The game does not wait for the disk.</summary>
    public sealed class Bank : IDisposable
    {
        private readonly Service service;
        private readonly List<Task> deposits = new List<Task>();

        public Bank(string database, Match match)
        {
            service = new Service(new ServiceOptions { Database = database, Threads = 1 });
            match.Retired += (player, gold) =>
            {
                deposits.RemoveAll(deposit => deposit.IsCompletedSuccessfully);
                deposits.Add(service.Call(new Deposit { Gold = gold }, player));
            };
        }

        public async Task<long> SavingsOf(ulong player) => (await service.Read<Savings>(player).ConfigureAwait(false)).GetValueOrDefault().Gold;

        /// <summary>Waits until every deposit is durable, and throws if one has failed.</summary>
        public void Dispose()
        {
            using (service)
            {
                Task.WhenAll(deposits).GetAwaiter().GetResult();
            }
        }
    }
}
