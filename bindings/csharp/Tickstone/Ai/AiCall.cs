#nullable enable
#pragma warning disable CS0649 // Only the native library writes these.
using System.Runtime.InteropServices;

namespace Tickstone
{
    /// <summary>How an action is getting on.</summary>
    public enum AiStatus
    {
        /// <summary>It has ended well.</summary>
        Success = 1,

        /// <summary>It has ended badly.</summary>
        Failure,

        /// <summary>It goes on, and <see cref="AiNode.Update"/> is called in the next tick.</summary>
        Running,

        /// <summary>It goes on without calls, until <see cref="WorldAi.Finish"/>.</summary>
        Waiting,
    }

    /// <summary>One call of a game's own action, condition or input.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct AiCall
    {
        /// <summary>The entity that thinks.</summary>
        public readonly Entity Entity;

        internal readonly AssetId Object;

        /// <summary>Inside a utility option that has targets, the one that is scored or was chosen. Otherwise null.</summary>
        public readonly Entity Target;

        /// <summary>For an action, what tells this run from others. A component can hold it for <see cref="WorldAi.Finish"/>.</summary>
        public readonly ulong Run;

        internal readonly uint Kind;
        internal readonly uint AssetSet;
        internal readonly uint Site;
        internal readonly uint Reserved;
    }

    /// <summary>What brains have done since the world was made.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct AiStats
    {
        internal readonly uint Size;
        internal readonly uint AssetSet;

        /// <summary>How many times one has woken.</summary>
        public readonly ulong Runs;

        /// <summary>The branches that were interrupted.</summary>
        public readonly ulong Aborts;

        /// <summary>The calls of the game's own actions, conditions and inputs.</summary>
        public readonly ulong Calls;

        /// <summary>Those of them that got no answer, and so failed or counted as zero.</summary>
        public readonly ulong Unanswered;

        /// <summary>How many times a loop that never waits was put off until the next tick.</summary>
        public readonly ulong Runaways;
    }
}
