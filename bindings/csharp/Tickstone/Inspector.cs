#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>How an <see cref="Inspector"/> runs.</summary>
    public sealed class InspectorOptions
    {
        /// <summary>What the page calls the world.</summary>
        public string Title { get; set; } = "";

        /// <summary>The TCP port on 127.0.0.1. Zero takes any that is free.</summary>
        public int Port { get; set; }

        /// <summary>Whether the page may change values.</summary>
        public bool AllowEditing { get; set; }

        /// <summary>Whether the URL is kept off standard error.</summary>
        public bool Quiet { get; set; }

        /// <summary>How far back the page can scrub. Zero keeps no history.</summary>
        public TimeSpan History { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>The most memory that the history takes.</summary>
        public long HistoryBytes { get; set; } = 256 << 20;

        /// <summary>How long after the last request the page counts as closed, which also ends a pause.</summary>
        public TimeSpan IdleTimeout { get; set; } = TimeSpan.FromSeconds(5);

        internal unsafe TksInspectorDesc Describe(NativeArena arena)
        {
            Require(Port >= 0 && Port <= ushort.MaxValue, nameof(Port), Port, "from 0 to 65535");
            Require(History >= TimeSpan.Zero, nameof(History), History, "zero or more");
            Require(HistoryBytes > 0, nameof(HistoryBytes), HistoryBytes, "more than zero");
            Require(IdleTimeout > TimeSpan.Zero, nameof(IdleTimeout), IdleTimeout, "more than zero");
            return new TksInspectorDesc
            {
                size = (uint)sizeof(TksInspectorDesc),
                flags = (AllowEditing ? Native.TKS_INSPECTOR_ALLOW_EDITING : 0) | (Quiet ? Native.TKS_INSPECTOR_QUIET : 0),
                title = arena.Text(Title),
                port = (uint)Port,
                history = History == TimeSpan.Zero ? -1 : (float)History.TotalSeconds,
                history_bytes = (ulong)HistoryBytes,
                idle_timeout = (float)IdleTimeout.TotalSeconds,
            };
        }

        private static void Require(bool isValid, string option, object value, string rule)
        {
            if (!isValid)
            {
                throw new TickstoneException(ErrorKind.InvalidArgument, $"InspectorOptions.{option} is {value}, but must be {rule}.");
            }
        }
    }

    /// <summary>A debug page that a world serves on loopback, until it or the world is disposed of.</summary>
    /// <example><code>
    /// Inspector inspector = world.StartInspector(new InspectorOptions { AllowEditing = true });
    /// Console.WriteLine(inspector.Url);
    /// </code></example>
    public sealed unsafe class Inspector : IDisposable
    {
        private readonly World world;
        private bool isStopped;

        internal Inspector(World world, InspectorOptions options)
        {
            this.world = world;
            using var arena = new NativeArena();
            TksInspectorDesc desc = options.Describe(arena);
            Errors.Check(Native.tks_inspector_start(world.Handle, &desc));
            Url = NativeArena.Read(Status().url);
        }

        /// <summary>The page's address, with its token.</summary>
        public string Url { get; }

        /// <summary>Whether neither it nor its world has been disposed of.</summary>
        public bool IsRunning => !isStopped && !world.IsDisposed;

        /// <summary>Whether a page was open at the end of the last frame.</summary>
        public bool IsWatched => IsRunning && Status().is_watched != 0;

        /// <summary>Whether a page has paused the world, so that frames run no ticks.</summary>
        public bool IsPaused => IsRunning && Status().is_paused != 0;

        /// <summary>Answers the page now, for a game that seldom runs a frame. Each frame does so by itself.</summary>
        public void Poll() => world.Settle(IsRunning ? Native.tks_inspector_poll(world.Handle) : throw new ObjectDisposedException(nameof(Inspector)));

        /// <summary>Closes its port and ends its pause. Not during a frame.</summary>
        public void Dispose()
        {
            if (IsRunning)
            {
                Errors.Check(Native.tks_inspector_stop(world.Handle));
                isStopped = true;
            }
        }

        private TksInspectorStatus Status()
        {
            var status = new TksInspectorStatus { size = (uint)sizeof(TksInspectorStatus) };
            Errors.Check(Native.tks_inspector_status(world.Handle, &status));
            return status;
        }
    }
}
