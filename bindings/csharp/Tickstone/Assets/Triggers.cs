#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone
{
    /// <summary>One rule of a level.</summary>
    [NetAssetObject(Name = "Trigger", BuiltIn = true)]
    public partial class Trigger
    {
    }

    /// <summary>A level's rules.</summary>
    [NetAssetObject(Name = "TriggerMap", BuiltIn = true)]
    public partial class TriggerMap
    {
        /// <summary>The rules, in the order in which they are tried.</summary>
        public IReadOnlyList<Trigger> Triggers { get; private set; } = Array.Empty<Trigger>();
    }
}
