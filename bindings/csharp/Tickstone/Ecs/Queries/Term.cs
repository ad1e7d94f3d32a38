#nullable enable
using System;

namespace Tickstone
{
    [Flags]
    internal enum TermFlags : uint
    {
        None = 0,
        Write = 1,
        Optional = 2,
        Without = 4,
        Changed = 8,
        IncludeDisabled = 16,

        /// <summary>The value is wanted. The native library is not told, since it hands out every value.</summary>
        Read = 1 << 30,
    }

    /// <summary>What a query asks of one component.</summary>
    internal readonly struct Term
    {
        public Term(Store store, TermFlags flags)
        {
            Store = store;
            Flags = flags;
        }

        public Store Store { get; }

        public TermFlags Flags { get; }

        /// <summary>The terms with one more demand, or the same array if it changes nothing.</summary>
        public static Term[] Merge(Term[] terms, Store store, TermFlags flags)
        {
            int index = IndexOf(terms, store);
            if (index >= 0)
            {
                TermFlags old = terms[index].Flags;
                if (((old ^ flags) & TermFlags.Without) != 0)
                {
                    throw new TickstoneException(ErrorKind.InvalidArgument, $"The query both asks for and excludes '{store.Type}', so nothing could match it.");
                }

                // Asking whether an optional component changed, or accepting it disabled, leaves it optional.
                bool isQualifier = flags is TermFlags.Changed or TermFlags.IncludeDisabled;
                flags = isQualifier || (old & flags & TermFlags.Optional) != 0 ? old | flags : (old | flags) & ~TermFlags.Optional;
                if (flags == old)
                {
                    return terms;
                }
            }

            var merged = new Term[index < 0 ? terms.Length + 1 : terms.Length];
            terms.CopyTo(merged, 0);
            merged[index < 0 ? terms.Length : index] = new Term(store, flags);
            return merged;
        }

        public static int IndexOf(Term[] terms, Store store)
        {
            int index = terms.Length - 1;
            while (index >= 0 && terms[index].Store != store)
            {
                index--;
            }

            return index;
        }

        public bool Has(TermFlags flags) => (Flags & flags) != 0;

        public override string ToString() => $"{(Flags == TermFlags.None ? "With" : Flags.ToString().Replace(", ", "+"))} {Store.Type}";
    }
}
