using System;
using System.Collections.Generic;
using System.IO;
using Demos;

namespace Arena
{
    /// <summary>The command line.</summary>
    internal sealed class Options
    {
        /// <summary>Each bot keeps every hero's recent states, so one process's memory grows with the square.</summary>
        public const int MostBots = 128;

        public const string Usage = @"Bots fight 1,000 monsters over UDP. Watch in the inspector, whose address is printed.

Usage: cargo xtask demo arena [OPTIONS]

  --seconds N       How long to play (default 30)
  --bots N          Players in this process, up to 128 (default 8, and none with --serve)
  --serve           Be a server for other processes
  --listen ADDRESS  Where that listens (default 127.0.0.1:7777). Anyone who reaches it may join
  --join ADDRESS    Be only the bots, for a server elsewhere
  --first-player N  The first bot's id, under which its gold is stored (default 1)
  --ping MS         Each bot's simulated round trip (default 100)
  --loss P          Its share of packets lost each way: 0.05 or 5% (default 2%)
  --data FOLDER     Where gold and replays are kept (default beside the program)
  --soak TICKS      Instead, run as fast as possible while bots come and go, and check that memory stays flat
  --bench           Instead, run the benchmark

Exit code: 0 if the checks passed, 1 if one did not, 2 for bad input.";

        private int? bots;
        private string? listen;

        public int Seconds { get; private set; } = 30;

        public int Bots => bots ?? (Serve ? 0 : 8);

        public bool Serve { get; private set; }

        public string Listen => listen ?? (Serve ? "127.0.0.1:7777" : "127.0.0.1:0");

        public string? Join { get; private set; }

        public ulong FirstPlayer { get; private set; } = 1;

        public TimeSpan RoundTrip { get; private set; } = TimeSpan.FromMilliseconds(100);

        public float Loss { get; private set; } = 0.02f;

        public string Data { get; private set; } = Path.Combine(Path.GetDirectoryName(Stage.AssetFolder)!, "Data");

        public int Soak { get; private set; }

        public bool Bench { get; private set; }

        public bool Help { get; private set; }

        public static Options Parse(params string[] arguments)
        {
            var options = new Options();
            var line = new CommandLine(arguments);
            var readers = new Dictionary<string, Action>
            {
                ["--seconds"] = () => options.Seconds = line.Whole(1, 86_400),
                ["--bots"] = () => options.bots = line.Whole(0, MostBots),
                ["--serve"] = () => options.Serve = line.IsBare ? true : throw new InputException("--serve takes no value; give the address to --listen"),
                ["--listen"] = () => options.listen = line.Text(),
                ["--join"] = () => options.Join = line.Text(),
                ["--first-player"] = () => options.FirstPlayer = line.Whole(1, 1UL << 62),
                ["--ping"] = () => options.RoundTrip = TimeSpan.FromMilliseconds(line.Whole(0, 800)),
                ["--loss"] = () => options.Loss = (float)line.Loss(),
                ["--data"] = () => options.Data = line.Text(),
                ["--soak"] = () => options.Soak = line.Whole(Arena.Soak.LeastTicks, 100_000_000),
                ["--bench"] = () => options.Bench = true,
                ["--help"] = () => options.Help = true,
                ["-h"] = () => options.Help = true,
            };
            while (line.MoveNext())
            {
                (readers.GetValueOrDefault(line.Name) ?? throw line.Unknown())();
            }

            string? conflict = options switch
            {
                { Bench: true } when arguments.Length > 1 => "the benchmark's workload is fixed, so --bench takes no other option",
                { Join: { }, Serve: true } or { Join: { }, Soak: > 0 } => "--join runs no server, so it cannot go with --serve or --soak",
                { listen: { }, Serve: false } => "--listen goes with --serve",
                _ when File.Exists(options.Data) => $"--data takes a folder, and {options.Data} is a file",
                { Bots: 0, Serve: false } => "only --serve can do without bots",
                _ => null,
            };
            return conflict == null ? options : throw new InputException(conflict);
        }
    }
}
