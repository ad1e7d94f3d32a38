#nullable enable
using System.Linq;
using Tickstone.Hosting;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Runs <see cref="SelfTest"/> when it starts, and puts the result on the screen and in the log.</summary>
    [AddComponentMenu("Tickstone/Self-Test Screen")]
    public sealed class SelfTestScreen : MonoBehaviour
    {
#if ENABLE_IL2CPP && !UNITY_EDITOR
        private const string Backend = "IL2CPP";
#else
        private const string Backend = "Mono";
#endif

        private string report = "";

        /// <summary>Runs the self-test, logs a line for each check, and returns those lines.</summary>
        public static string RunAndLog()
        {
            var results = SelfTest.Run();
            bool hasPassed = results.TrueForAll(result => result.Failure == null);
            string text = $"Tickstone's self-test {(hasPassed ? "passed" : "FAILED")} on {Application.platform} under {Backend}\n"
                + string.Join("\n", results.Select(result => $"{result.Check}: {result.Failure?.ToString() ?? "ok"}"));
            Debug.unityLogger.Log(hasPassed ? LogType.Log : LogType.Error, text);
            return text;
        }

        private void Start() => report = RunAndLog();

        private void OnGUI() => GUI.Label(Screen.safeArea, report, new GUIStyle(GUI.skin.label) { fontSize = Mathf.Max(Screen.width, Screen.height) / 50 });
    }
}
