#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>
    /// The networked state of a world at one tick, for games that bring their own networking: a block of words for each replicator,
    /// in order of name. A new one is empty, and is the baseline of a first delta.
    /// </summary>
    public sealed unsafe class Snapshot : IDisposable
    {
        private ulong handle;

        /// <summary>Creates an empty snapshot.</summary>
        public Snapshot()
        {
            TickstoneRuntime.EnsureLoaded();
            ulong created;
            Errors.Check(Native.tks_snapshot_create(&created));
            handle = created;
        }

        /// <summary>The tick of the world that it was captured from.</summary>
        public ulong Tick => Info.tick;

        /// <summary>How many blocks it has.</summary>
        public int BlockCount => (int)Info.block_count;

        /// <summary>A buffer of this many bytes holds any delta to it.</summary>
        public int MaxDeltaSize => checked((int)Info.max_delta_size);

        private ulong Handle => handle != 0 ? handle : throw new ObjectDisposedException(nameof(Snapshot));

        private TksSnapshotInfo Info
        {
            get
            {
                var info = new TksSnapshotInfo { size = (uint)sizeof(TksSnapshotInfo) };
                Errors.Check(Native.tks_snapshot_info(Handle, &info));
                return info;
            }
        }

        /// <summary>How many words a block has.</summary>
        public int BlockLength(int index) => Block(index).Length;

        /// <summary>Copies a block's words, and returns how many there are. They are rows of one width, and a row that starts with zero is free.</summary>
        public int CopyBlock(int index, Span<uint> words) => Block(index).TryCopyTo(words)
            ? BlockLength(index)
            : throw new TickstoneException(ErrorKind.BufferTooSmall, $"The block has {BlockLength(index)} words, and the span has room for {words.Length}.");

        /// <summary>Replaces the contents with the state of a world.</summary>
        public void Capture(World world)
        {
            ulong native = world.PrepareNet();
            world.Replication.WriteMirrors();
            Errors.Check(Native.tks_snapshot_capture(Handle, native));
        }

        /// <summary>
        /// Makes a world's replicated entities what they are here. The world may be the one that was captured, or another with the same
        /// replicators. An entity that both have keeps its handle and all that is not networked. OnRep hooks are not called.
        /// </summary>
        public void Apply(World world)
        {
            ulong native = world.PrepareNet();
            world.Replication.WriteMirrors();
            Errors.Check(Native.tks_snapshot_apply(Handle, native));
            world.CatchUpPools();
            world.Replication.ReadMirrors();
            world.SettlePools();
        }

        /// <summary>Replaces the contents with another's, reusing the memory.</summary>
        public void CopyFrom(Snapshot source) => Errors.Check(Native.tks_snapshot_copy(Handle, source.Handle));

        /// <summary>Writes what turns a baseline, or with null an empty one, into this snapshot. Returns its size.</summary>
        public int WriteDelta(Snapshot? baseline, Span<byte> delta)
        {
            nuint size;
            fixed (byte* first = delta)
            {
                Errors.Check(Native.tks_snapshot_write_delta(Handle, baseline?.Handle ?? 0, first, (nuint)delta.Length, &size));
            }

            return (int)size;
        }

        /// <summary>
        /// Replaces the contents with what a delta makes of a baseline, which may be this snapshot or null, and returns the delta's size.
        /// One that is damaged, or was written against another baseline, throws and changes nothing.
        /// </summary>
        public int ReadDelta(Snapshot? baseline, ReadOnlySpan<byte> delta)
        {
            nuint size;
            fixed (byte* first = delta)
            {
                Errors.Check(Native.tks_snapshot_read_delta(Handle, baseline?.Handle ?? 0, first, (nuint)delta.Length, &size));
            }

            return (int)size;
        }

        /// <summary>Frees its memory.</summary>
        public void Dispose()
        {
            // After a shutdown the handle is stale, and there is nothing left to free.
            _ = handle != 0 ? Native.tks_snapshot_destroy(handle) : 0;
            handle = 0;
        }

        private ReadOnlySpan<uint> Block(int index)
        {
            uint* words;
            nuint count;
            Errors.Check(Native.tks_snapshot_block(Handle, (uint)index, &words, &count));
            return new ReadOnlySpan<uint>(words, (int)count);
        }
    }
}
