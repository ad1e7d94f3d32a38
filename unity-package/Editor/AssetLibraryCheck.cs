#nullable enable
using System;
using System.IO;
using System.Linq;
using Tickstone.Engine;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Tickstone.EditorTools
{
    /// <summary>Checks each asset library when its files or the scripts have changed, and gives a good one to the running game.</summary>
    internal sealed class AssetLibraryCheck : AssetPostprocessor
    {
        public static string[] LibraryPaths() => AssetDatabase.FindAssets($"t:{nameof(AssetLibrary)}").Select(AssetDatabase.GUIDToAssetPath).ToArray();

        /// <summary>Loads a library, or logs why not and returns null. A click on a message shows its file.</summary>
        public static AssetSet? Load(string path)
        {
            AssetLibrary library = AssetDatabase.LoadAssetAtPath<AssetLibrary>(path);
            try
            {
                return library.Load();
            }
            catch (AssetLoadException refusal)
            {
                foreach (AssetProblem problem in refusal.Problems)
                {
                    Debug.LogError(problem, problem.File.Length > 0 ? AssetDatabase.LoadMainAssetAtPath(problem.File) : library);
                }

                return null;
            }
        }

        private static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom, bool didDomainReload)
        {
            string[] touched = imported.Concat(deleted).Concat(moved).Concat(movedFrom).Where(MayBeAssetFile).ToArray();
            if (!didDomainReload && touched.Length == 0)
            {
                return;
            }

            foreach (string path in LibraryPaths())
            {
                string folder = AssetLibraryImporter.FolderOf(path) + "/";
                if (imported.Contains(path) || didDomainReload)
                {
                    ExportTypes(path);
                    Reload(path);
                }

                // An import depends on the files that it has seen, and so knows nothing of a new one.
                if (!imported.Contains(path) && touched.Any(file => file.StartsWith(folder, StringComparison.Ordinal) && !IsLibrary(file)))
                {
                    AssetDatabase.ImportAsset(path, ImportAssetOptions.ForceUpdate);
                }
            }
        }

        private static bool IsLibrary(string path) => Path.GetExtension(path) == "." + AssetLibraryImporter.Extension;

        /// <summary>What has no extension may be a folder of them.</summary>
        private static bool MayBeAssetFile(string path) => IsLibrary(path) || Path.GetExtension(path).ToUpperInvariant() is "" or ".JSON" or ".JSONC";

        private static void Reload(string path)
        {
            if (Load(path) is AssetSet assets)
            {
                foreach (TickstoneRunner runner in TickstoneLoop.Runners.Where(runner => runner.Assets != null && AssetDatabase.GetAssetPath(runner.Assets) == path))
                {
                    runner.Session?.SetAssets(assets);
                }
            }
        }

        /// <summary>Keeps a types file beside the library, so that the <c>tickstone</c> tool can check the folder without Unity.</summary>
        private static void ExportTypes(string path)
        {
            string file = Path.ChangeExtension(path, "types.json"), text = new AssetTypes().ToTypesFile();
            if (path.StartsWith("Assets/", StringComparison.Ordinal) && !(File.Exists(file) && File.ReadAllText(file).Replace("\r", "", StringComparison.Ordinal) == text))
            {
                File.WriteAllText(file, text);
            }
        }
    }

    /// <summary>Stops a build whose assets would not load.</summary>
    internal sealed class AssetLibraryBuildCheck : IPreprocessBuildWithReport
    {
        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            string[] faulty = AssetLibraryCheck.LibraryPaths().Where(path => AssetLibraryCheck.Load(path) == null).ToArray();
            if (faulty.Length > 0)
            {
                throw new BuildFailedException($"Tickstone: the assets of {string.Join(" and ", faulty)} have faults, which the console lists.");
            }
        }
    }
}
