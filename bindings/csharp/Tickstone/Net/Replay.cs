#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A world that plays a recorded match as a client would see it. The world's tick says how far it has come.</summary>
    public sealed class Replay : Follower
    {
        private float speed = 1;

        internal Replay(World world, ReplayInfo info)
            : base(world) => Info = info;

        /// <summary>What the file holds.</summary>
        public ReplayInfo Info { get; }

        /// <summary>Whether it stands at its last tick.</summary>
        public bool HasEnded => World.Time.Tick == Info.LastTick;

        /// <summary>How fast it plays, up to 1,000. One is real time, and zero pauses it.</summary>
        public float Speed
        {
            get => speed;
            set
            {
                Errors.Check(Native.tks_replay_set_speed(Handle, value));
                speed = value;
            }
        }

        /// <summary>Has the next frame jump to a tick, or to the nearest one in the replay. The RPCs on the way are skipped.</summary>
        public void Seek(ulong tick) => Errors.Check(Native.tks_replay_seek(Handle, tick));
    }

    /// <summary>What a replay file holds.</summary>
    public sealed unsafe class ReplayInfo
    {
        private readonly TksReplayInfo native;

        private ReplayInfo(TksReplayInfo native) => this.native = native;

        /// <summary>The server's game version.</summary>
        public ulong GameVersion => native.game_version;

        /// <summary>Fixed ticks per second.</summary>
        public int TickRate => (int)native.tick_rate;

        /// <summary>The tick of the first snapshot.</summary>
        public ulong FirstTick => native.first_tick;

        /// <summary>The tick of the last snapshot that can be played.</summary>
        public ulong LastTick => native.last_tick;

        /// <summary>The ticks between two snapshots.</summary>
        public int SendInterval => (int)native.send_interval;

        /// <summary>False if the file is cut short or damaged. It then plays up to that place.</summary>
        public bool IsComplete => native.is_complete != 0;

        /// <summary>Checks the bytes of a replay file, and describes it.</summary>
        public static ReplayInfo Read(ReadOnlySpan<byte> file)
        {
            TickstoneRuntime.EnsureLoaded();
            var info = new TksReplayInfo { size = (uint)sizeof(TksReplayInfo) };
            fixed (byte* first = file)
            {
                Errors.Check(Native.tks_replay_info(first, (nuint)file.Length, &info));
            }

            return new ReplayInfo(info);
        }
    }
}
