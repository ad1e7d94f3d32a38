// Declarations of what the package uses of the editor, written from Unity's scripting reference. They have no behaviour.
#nullable disable
#pragma warning disable
using System;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace UnityEditor
{
    public class InitializeOnLoadMethodAttribute : Attribute { }
    public sealed class CustomPropertyDrawer : Attribute { public extern CustomPropertyDrawer(Type type); }
    public sealed class MenuItem : Attribute { public extern MenuItem(string itemName); public extern MenuItem(string itemName, bool isValidateFunction); }

    public enum AndroidArchitecture { ARM64 }
    public enum BuildOptions { AutoRunPlayer }
    public enum BuildTarget { StandaloneWindows64, StandaloneOSX, Android }
    public enum BuildTargetGroup { }
    public enum ImportAssetOptions { ForceUpdate }
    public enum MessageType { Info }
    public enum PlayModeStateChange { EnteredEditMode }
    public enum ScriptingImplementation { IL2CPP }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();
        public static extern event AssemblyReloadCallback beforeAssemblyReload;
    }

    public sealed class EditorApplication
    {
        public static extern double timeSinceStartup { get; }
        public static extern bool isPlayingOrWillChangePlaymode { get; }
        public static extern event Action quitting;
        public static extern event Action<PlayModeStateChange> playModeStateChanged;
    }

    public class EditorWindow : ScriptableObject
    {
        public extern Rect position { get; set; }
        public static extern T GetWindow<T>(string title) where T : EditorWindow;
        public extern void Repaint();
    }

    public class SerializedProperty { public extern string stringValue { get; set; } }
    public abstract class PropertyDrawer { public virtual extern void OnGUI(Rect position, SerializedProperty property, GUIContent label); }
    public sealed class PluginImporter : AssetImporter { public static extern PluginImporter[] GetImporters(BuildTarget platform); }
    public sealed class Selection { public static extern GameObject activeGameObject { get; set; } public static extern UnityEngine.Object activeObject { get; set; } }

    public sealed class EditorGUI
    {
        public static extern GUIContent BeginProperty(Rect totalPosition, GUIContent label, SerializedProperty property);
        public static extern void EndProperty();
        public static extern int Popup(Rect position, GUIContent label, int selectedIndex, GUIContent[] displayedOptions);
    }

    public sealed class EditorGUILayout
    {
        public static extern void HelpBox(string message, MessageType type);
        public static extern int Popup(int selectedIndex, string[] displayedOptions, GUIStyle style, params GUILayoutOption[] options);
        public static extern string TextField(string text, GUIStyle style, params GUILayoutOption[] options);
    }

    public sealed class EditorStyles
    {
        public static extern GUIStyle label { get; }
        public static extern GUIStyle boldLabel { get; }
        public static extern GUIStyle wordWrappedLabel { get; }
        public static extern GUIStyle toolbar { get; }
        public static extern GUIStyle toolbarButton { get; }
        public static extern GUIStyle toolbarPopup { get; }
        public static extern GUIStyle toolbarSearchField { get; }
    }

    public class AssetImporter : UnityEngine.Object { public extern string assetPath { get; } }

    public sealed class EditorUtility
    {
        public static extern string SaveFilePanelInProject(string title, string defaultName, string extension, string message);
        public static extern bool DisplayCancelableProgressBar(string title, string info, float progress);
        public static extern void ClearProgressBar();
    }

    public class AssetPostprocessor { }

    public sealed class AssetDatabase
    {
        public static extern string[] FindAssets(string filter);
        public static extern string GUIDToAssetPath(string guid);
        public static extern string GetAssetPath(UnityEngine.Object assetObject);
        public static extern bool IsValidFolder(string path);
        public static extern void ImportAsset(string path);
        public static extern void ImportAsset(string path, ImportAssetOptions options);
        public static extern T LoadAssetAtPath<T>(string assetPath) where T : UnityEngine.Object;
        public static extern UnityEngine.Object LoadMainAssetAtPath(string assetPath);
        public static extern string GenerateUniqueAssetPath(string path);
        public static extern bool DeleteAsset(string path);
        public static extern void SaveAssets();
    }

    public class EditorUserBuildSettings
    {
        public static extern BuildTarget activeBuildTarget { get; }
        public static extern bool buildAppBundle { get; set; }
    }

    public struct BuildPlayerOptions
    {
        public extern string[] scenes { get; set; }
        public extern string locationPathName { get; set; }
        public extern BuildTarget target { get; set; }
        public extern BuildOptions options { get; set; }
    }

    public class BuildPipeline
    {
        public static extern BuildTargetGroup GetBuildTargetGroup(BuildTarget platform);
        public static extern Build.Reporting.BuildReport BuildPlayer(BuildPlayerOptions buildPlayerOptions);
    }

    public sealed class PlayerSettings
    {
        public static extern ScriptingImplementation GetScriptingBackend(Build.NamedBuildTarget buildTarget);
        public static extern void SetScriptingBackend(Build.NamedBuildTarget buildTarget, ScriptingImplementation backend);

        public class Android
        {
            public static extern AndroidArchitecture targetArchitectures { get; set; }
            public static extern bool forceInternetPermission { get; set; }
        }
    }
}

namespace UnityEditor.AssetImporters
{
    public class ScriptedImporterAttribute : Attribute { public extern ScriptedImporterAttribute(int version, string ext); }
    public abstract class ScriptedImporter : AssetImporter { public abstract void OnImportAsset(AssetImportContext ctx); }

    public class AssetImportContext
    {
        public extern string assetPath { get; }
        public extern void DependsOnSourceAsset(string path);
        public extern void AddObjectToAsset(string identifier, UnityEngine.Object obj);
        public extern void SetMainObject(UnityEngine.Object obj);
    }
}

namespace UnityEditor.Build
{
    public class BuildFailedException : Exception { public extern BuildFailedException(string message); }
    public interface IOrderedCallback { int callbackOrder { get; } }
    public interface IPreprocessBuildWithReport : IOrderedCallback { void OnPreprocessBuild(Reporting.BuildReport report); }
    public struct NamedBuildTarget { public static extern NamedBuildTarget FromBuildTargetGroup(BuildTargetGroup buildTargetGroup); }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport : UnityEngine.Object { public extern BuildSummary summary { get; } }
    public struct BuildSummary { public extern BuildTarget platform { get; } }
}

namespace UnityEditor.SceneManagement
{
    public enum NewSceneSetup { EmptyScene }
    public enum NewSceneMode { Additive }

    public sealed class EditorSceneManager : SceneManager
    {
        public static extern bool EnsureUntitledSceneHasBeenSaved(string dialogContent);
        public static extern Scene NewScene(NewSceneSetup setup, NewSceneMode mode);
        public static extern bool SaveScene(Scene scene, string dstScenePath);
        public static extern bool CloseScene(Scene scene, bool removeScene);
    }
}
