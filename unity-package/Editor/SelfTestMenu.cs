#nullable enable
using System.IO;
using Tickstone.Engine;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.EditorTools
{
    /// <summary>Runs the self-test in the editor, or in a build for the chosen platform.</summary>
    internal static class SelfTestMenu
    {
        [MenuItem("Window/Tickstone/Run Self-Test")]
        private static void RunHere() => SelfTestScreen.RunAndLog();

        [MenuItem("Window/Tickstone/Build and Run Self-Test (IL2CPP)", true)]
        private static bool CanBuild() => !EditorApplication.isPlayingOrWillChangePlaymode;

        /// <summary>The project's scenes and settings are as they were afterwards.</summary>
        [MenuItem("Window/Tickstone/Build and Run Self-Test (IL2CPP)")]
        private static void BuildAndRun()
        {
            // Unity cannot add a scene beside one that has never been saved.
            if (!EditorSceneManager.EnsureUntitledSceneHasBeenSaved("Save the open scene, so that the self-test's can be made beside it."))
            {
                return;
            }

            BuildTarget target = EditorUserBuildSettings.activeBuildTarget;
            NamedBuildTarget platform = NamedBuildTarget.FromBuildTargetGroup(BuildPipeline.GetBuildTargetGroup(target));
            (ScriptingImplementation backend, AndroidArchitecture processors, bool hadInternet) =
                (PlayerSettings.GetScriptingBackend(platform), PlayerSettings.Android.targetArchitectures, PlayerSettings.Android.forceInternetPermission);
            string scene = AssetDatabase.GenerateUniqueAssetPath("Assets/TickstoneSelfTest.unity");
            try
            {
                SaveScene(scene);
                PlayerSettings.SetScriptingBackend(platform, ScriptingImplementation.IL2CPP);
                (PlayerSettings.Android.targetArchitectures, PlayerSettings.Android.forceInternetPermission) = (AndroidArchitecture.ARM64, true);
                string output = Path.Combine("Builds", "TickstoneSelfTest", target.ToString(), "SelfTest" + Extension(target));
                BuildPipeline.BuildPlayer(new BuildPlayerOptions { scenes = new[] { scene }, target = target, locationPathName = output, options = BuildOptions.AutoRunPlayer });
            }
            finally
            {
                (PlayerSettings.Android.targetArchitectures, PlayerSettings.Android.forceInternetPermission) = (processors, hadInternet);
                PlayerSettings.SetScriptingBackend(platform, backend);
                AssetDatabase.DeleteAsset(scene);
                AssetDatabase.SaveAssets();
            }
        }

        private static string Extension(BuildTarget target) => target switch
        {
            BuildTarget.StandaloneWindows64 => ".exe",
            BuildTarget.StandaloneOSX => ".app",
            BuildTarget.Android => EditorUserBuildSettings.buildAppBundle ? ".aab" : ".apk",
            _ => "",
        };

        private static void SaveScene(string path)
        {
            Scene scene = EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Additive);
            SceneManager.MoveGameObjectToScene(new GameObject("Self-Test", typeof(Camera), typeof(SelfTestScreen)), scene);
            EditorSceneManager.SaveScene(scene, path);
            EditorSceneManager.CloseScene(scene, removeScene: true);
        }
    }
}
