#nullable enable
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>One fault in an asset file.</summary>
    public sealed class AssetProblem
    {
        internal AssetProblem(TksAssetProblem native, string? message = null) =>
            (File, Line, Path, Message) = (NativeArena.Read(native.file), (int)native.line, NativeArena.Read(native.path), message ?? NativeArena.Read(native.message));

        /// <summary>The file, as its path or name was given. It is empty if no file is at fault.</summary>
        public string File { get; }

        /// <summary>From 1, or zero for the whole file.</summary>
        public int Line { get; }

        /// <summary>The asset and the way to the field, such as <c>level_1.Triggers[0]</c>. It may be empty.</summary>
        public string Path { get; }

        /// <summary>The cause.</summary>
        public string Message { get; }

        /// <summary><c>file:line: path: message</c>, which editors make a link of.</summary>
        public override string ToString() => (File.Length == 0 ? "" : Line == 0 ? $"{File}: " : $"{File}:{Line}: ") + (Path.Length == 0 ? "" : $"{Path}: ") + Message;
    }

    /// <summary>A load of assets that was refused. Its message has a line for each problem.</summary>
    public sealed class AssetLoadException : TickstoneException
    {
        internal AssetLoadException(ErrorKind kind, IReadOnlyList<AssetProblem> problems)
            : base(kind, string.Join("\n", problems)) => Problems = problems;

        /// <summary>From 1 to 100, in order of file and line.</summary>
        public IReadOnlyList<AssetProblem> Problems { get; }

        /// <summary>Throws if a native call that lists its problems has failed.</summary>
        internal static unsafe void Check(int status)
        {
            if (status == Native.TKS_OK)
            {
                return;
            }

            if (status == Native.TKS_ERROR_PANICKED)
            {
                throw Errors.FromStatus(status);
            }

            TksAssetProblem* native;
            nuint count;
            Errors.Check(Native.tks_asset_problems(&native, &count));
            var problems = new AssetProblem[(int)count];
            for (int index = 0; index < problems.Length; index++)
            {
                problems[index] = new AssetProblem(native[index]);
            }

            throw new AssetLoadException((ErrorKind)status, problems);
        }
    }
}
