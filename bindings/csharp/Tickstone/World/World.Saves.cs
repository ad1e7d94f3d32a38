#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

// Saves and hashes. The fields of managed components go in the section that a save keeps for its host.
namespace Tickstone
{
    /// <summary>What a restore may leave out. By default it refuses the save instead.</summary>
    [Flags]
    public enum RestoreOptions
    {
        /// <summary>Nothing may be lost.</summary>
        None = 0,

        /// <summary>Leaves out the components that this world does not have.</summary>
        IgnoreUnknown = (int)Native.TKS_RESTORE_IGNORE_UNKNOWN,

        /// <summary>Clamps numbers, cuts strings and lists, and resets fields whose saved value no longer fits them.</summary>
        AllowLoss = (int)Native.TKS_RESTORE_ALLOW_LOSS,
    }

    public sealed unsafe partial class World
    {
        /// <summary>The version of the host section: a node that holds it, then one with each managed component's values by name.</summary>
        private const int ManagedFormat = 1;

        private readonly SaveWriter managedState = new SaveWriter();

        /// <summary>The whole state of the world: its tick, seed, entities and payload timers.</summary>
        public byte[] Save()
        {
            ReadOnlySpan<byte> managed = WriteManagedState();
            void* save;
            nuint size;
            fixed (byte* first = managed)
            {
                Errors.Check(Native.tks_world_save(Handle, first, (nuint)managed.Length, &save, &size));
            }

            return new ReadOnlySpan<byte>(save, checked((int)size)).ToArray();
        }

        /// <summary>Replaces the state of the world with a save's, or throws and leaves it as it was. Not during a frame.</summary>
        /// <returns>A sentence for each field that was converted and each thing that was left out.</returns>
        public IReadOnlyList<string> Restore(ReadOnlySpan<byte> save, RestoreOptions options = RestoreOptions.None)
        {
            Hold();
            try
            {
                fixed (byte* first = save)
                {
                    void* section;
                    nuint size;
                    Errors.Check(Native.tks_save_host_section(first, (nuint)save.Length, &section, &size));
                    ReadOnlySpan<byte> managed = CheckManagedState(new ReadOnlySpan<byte>(section, (int)size));
                    TksText notes;
                    Errors.Check(Native.tks_world_restore(handle, first, (nuint)save.Length, (uint)options, &notes));
                    string[] lines = NativeArena.Read(notes).Split('\n', StringSplitOptions.RemoveEmptyEntries);
                    timers?.ForgetCallbacks();
                    CatchUpPools();
                    LoadManagedState(managed);
                    SettlePools();
                    return lines;
                }
            }
            finally
            {
                Release();
            }
        }

        /// <summary>A hash of what a save holds. It does not depend on the thread count or on storages, and is not for secrets.</summary>
        public ulong Hash()
        {
            ReadOnlySpan<byte> managed = WriteManagedState();
            ulong hash;
            Errors.Check(Native.tks_world_hash(Handle, &hash));
            fixed (byte* first = managed)
            {
                Errors.Check(managed.IsEmpty ? Native.TKS_OK : Native.tks_hash_bytes(first, (nuint)managed.Length, hash, &hash));
            }

            return hash;
        }

        /// <summary>Returns the node of the values, or nothing.</summary>
        private static ReadOnlySpan<byte> CheckManagedState(ReadOnlySpan<byte> section)
        {
            if (section.IsEmpty)
            {
                return section;
            }

            const int VersionSize = SavedValue.Header + sizeof(long);
            if (section.Length <= VersionSize || !SavedValue.IsWellFormed(section) || new SavedValue(section).Kind != SavedKind.Integer)
            {
                throw new TickstoneException(ErrorKind.Corrupt, "The save's own section was not written by Tickstone's C#.");
            }

            long version = new SavedValue(section).Integer;
            return version == ManagedFormat
                ? section.Slice(VersionSize)
                : throw new TickstoneException(ErrorKind.Incompatible, $"The save's class components have format version {version}, and this library reads {ManagedFormat}.");
        }

        private ReadOnlySpan<byte> WriteManagedState()
        {
            EnsureExclusive();
            managedState.Clear();
            List<ManagedPool> filled = pools.All.FindAll(pool => !pool.IsEmpty);
            if (filled.Count == 0)
            {
                return default;
            }

            filled.Sort((a, b) => string.CompareOrdinal(a.Store.Type.Name, b.Store.Type.Name));
            managedState.Integer(ManagedFormat);
            int start = managedState.Begin(SavedKind.Object);
            foreach (ManagedPool pool in filled)
            {
                pool.WriteMirrors();
                managedState.Text(pool.Store.Type.Name);
                pool.Save(managedState);
            }

            managedState.End(start);
            return managedState.Written;
        }

        private void LoadManagedState(ReadOnlySpan<byte> managed)
        {
            for (int index = 0; index < pools.All.Count && !managed.IsEmpty; index++)
            {
                ManagedPool pool = pools.All[index];
                if (new SavedValue(managed).TryFind(pool.Store.Type.Name, pool.Store.Type.FormerNames, out SavedValue values))
                {
                    pool.Load(values);
                }
            }
        }
    }
}
