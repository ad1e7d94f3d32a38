#nullable enable
using Tickstone.Engine;
using UnityEditor;

namespace Tickstone.EditorTools
{
    /// <summary>Gives back the native library's worlds, sockets and threads, which would otherwise outlive the scripts that made them.</summary>
    internal static class EditorLifetime
    {
        [InitializeOnLoadMethod]
        private static void Subscribe()
        {
            AssemblyReloadEvents.beforeAssemblyReload += TickstoneLoop.Shutdown;
            EditorApplication.quitting += TickstoneLoop.Shutdown;
            EditorApplication.playModeStateChanged += change =>
            {
                if (change == PlayModeStateChange.EnteredEditMode)
                {
                    TickstoneLoop.Shutdown();
                }
            };
        }
    }
}
