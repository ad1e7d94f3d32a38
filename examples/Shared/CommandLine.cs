using System;
using System.Collections.Generic;
using System.Globalization;

namespace Demos
{
    /// <summary>Reads options that are written as <c>--name value</c> or <c>--name=value</c>.</summary>
    internal sealed class CommandLine
    {
        private readonly Queue<string> rest;
        private string? attached;

        public CommandLine(IEnumerable<string> arguments) => rest = new Queue<string>(arguments);

        /// <summary>The current argument, whole.</summary>
        public string Argument { get; private set; } = "";

        public string Name { get; private set; } = "";

        public bool IsBare => attached == null;

        /// <summary>Runs a demo. A fault in its input is printed, and gives the exit code 2.</summary>
        public static int Run(Func<int> demo)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            try
            {
                return demo();
            }
            catch (InputException fault)
            {
                Console.Error.WriteLine($"error: {fault.Message}");
                return 2;
            }
        }

        public static double? ParseNumber(string text) =>
            double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) ? value : (double?)null;

        public bool MoveNext()
        {
            Argument = rest.TryDequeue(out string? next) ? next : "";
            string[] parts = Argument.Split('=', 2);
            (Name, attached) = (parts[0], parts.Length == 2 ? parts[1] : null);
            return next != null;
        }

        public string Text() => (attached ?? (rest.TryDequeue(out string? next) ? next : "")) is { Length: > 0 } value && !value.StartsWith("--", StringComparison.Ordinal)
            ? value
            : throw new InputException($"{Name} needs a value");

        public int Whole(int least, int most) => (int)Whole((ulong)least, (ulong)most);

        public ulong Whole(ulong least, ulong most)
        {
            string text = Text();
            return ulong.TryParse(text, NumberStyles.Integer, CultureInfo.InvariantCulture, out ulong value) && value >= least && value <= most
                ? value
                : throw new InputException($"{Name} takes a whole number from {least} to {most}, not '{text}'");
        }

        /// <summary>A share of packets.</summary>
        public double Loss()
        {
            string text = Text();
            return (text.EndsWith('%') ? ParseNumber(text[..^1]) / 100 : ParseNumber(text)) is double loss and >= 0 and <= 0.9
                ? loss
                : throw new InputException($"{Name} takes a share from 0 to 0.9, written like 0.2 or 20%, not '{text}'");
        }

        public InputException Unknown() => new InputException($"there is no option {Argument}; try --help");
    }
}
