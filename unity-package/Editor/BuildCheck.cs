#nullable enable
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Tickstone.EditorTools
{
    /// <summary>Warns of builds in which Tickstone would fail only once they run.</summary>
    internal sealed class BuildCheck : IPreprocessBuildWithReport
    {
        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (!PluginImporter.GetImporters(report.summary.platform).Any(plugin => Path.GetFileNameWithoutExtension(plugin.assetPath) is "tickstone" or "libtickstone"))
            {
                Debug.LogWarning($"Tickstone: this package has no native library for {report.summary.platform}, so the build will be unable to create a world.");
            }

            // Unity asks Android for the network only if it sees scripts that use it, and Tickstone's sockets are native.
            if (report.summary.platform == BuildTarget.Android && !PlayerSettings.Android.forceInternetPermission)
            {
                Debug.LogWarning("Tickstone: set Player Settings > Other Settings > Internet Access to Require, or this build may be unable to open a socket.");
            }
        }
    }
}
