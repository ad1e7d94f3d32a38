#nullable enable
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Tickstone.EditorTools
{
    /// <summary>Unity asks Android for the network only if it sees scripts that use it, and Tickstone's sockets are native.</summary>
    internal sealed class AndroidCheck : IPreprocessBuildWithReport
    {
        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (report.summary.platform == BuildTarget.Android && !PlayerSettings.Android.forceInternetPermission)
            {
                Debug.LogWarning("Tickstone: set Player Settings > Other Settings > Internet Access to Require, or this build may be unable to open a socket.");
            }
        }
    }
}
