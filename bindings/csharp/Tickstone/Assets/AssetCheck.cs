#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>An asset or nested object with rules of its own. The <c>tickstone</c> tool cannot run them, but every load from C# does.</summary>
    public interface ICheckedAsset
    {
        /// <summary>Reports what is wrong with it. Every object of the set has its values by now.</summary>
        void Check(AssetCheck check);
    }

    /// <summary>Where an <see cref="ICheckedAsset"/> says what is wrong. Any problem refuses the load.</summary>
    public sealed class AssetCheck
    {
        private const int MostProblems = 100;

        private readonly List<AssetProblem> problems = new List<AssetProblem>();
        private ulong subject;

        internal AssetCheck(AssetSet assets) => Assets = assets;

        /// <summary>The set that is being loaded.</summary>
        public AssetSet Assets { get; }

        /// <summary>Reports a fault, which is given its file and line.</summary>
        /// <param name="field">The way from the object to the value, such as <c>Steps[2].Delay</c>, or empty for the object itself.</param>
        /// <param name="message">The cause.</param>
        public unsafe void Report(string field, string message)
        {
            using var arena = new NativeArena();
            TksText way = arena.Text(field);
            TksAssetProblem* place;
            Errors.Check(Native.tks_assets_locate(Assets.Handle, subject, way.data, way.length, &place));
            problems.Add(new AssetProblem(*place, message ?? throw new ArgumentNullException(nameof(message))));
        }

        internal void Run(ulong id, ICheckedAsset asset)
        {
            subject = id;
            asset.Check(this);
        }

        internal void ThrowIfAny()
        {
            if (problems.Count > 0)
            {
                throw new AssetLoadException(ErrorKind.Corrupt, problems.OrderBy(each => each.File, StringComparer.Ordinal).ThenBy(each => each.Line).Take(MostProblems).ToArray());
            }
        }
    }
}
