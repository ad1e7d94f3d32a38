#nullable enable
using System.Collections;
using System.Diagnostics;
using System.Linq;

namespace Tickstone
{
    /// <summary>Shows a collection in the debugger as its elements.</summary>
    internal sealed class ItemsView
    {
        public ItemsView(IEnumerable items) => Items = items.Cast<object>().ToArray();

        [DebuggerBrowsable(DebuggerBrowsableState.RootHidden)]
        public object[] Items { get; }
    }
}
