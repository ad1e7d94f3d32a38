#nullable enable
using System.IO;
using System.Linq;
using Tickstone.Engine;
using UnityEditor;
using UnityEditor.AssetImporters;

namespace Tickstone.EditorTools
{
    /// <summary>
    /// Packs the asset files in and below the folder of a <c>.tksassets</c> file, whose own contents do not matter. The result does
    /// not depend on any script, so the files are checked elsewhere, by <see cref="AssetLibraryCheck"/>.
    /// </summary>
    [ScriptedImporter(1, Extension)]
    internal sealed class AssetLibraryImporter : ScriptedImporter
    {
        public const string Extension = "tksassets";

        /// <summary>The folder of a file of the project, with the slashes that Unity's paths have.</summary>
        public static string FolderOf(string path) => path.Substring(0, path.LastIndexOf('/'));

        public override void OnImportAsset(AssetImportContext ctx)
        {
            // The path of a package is not one of the file system, which the native library walks.
            string folder = FolderOf(ctx.assetPath), root = Path.GetFullPath(folder);
            AssetFile[] files = AssetFile.PathsIn(root).Select(path => new AssetFile($"{folder}/{Path.GetRelativePath(root, path).Replace('\\', '/')}", File.ReadAllBytes(path))).ToArray();
            foreach (AssetFile file in files)
            {
                ctx.DependsOnSourceAsset(file.Name);
            }

            var library = AssetLibrary.Of(files);
            ctx.AddObjectToAsset("library", library);
            ctx.SetMainObject(library);
        }

        [MenuItem("Assets/Create/Tickstone/Asset Library")]
        private static void Create()
        {
            string selected = AssetDatabase.GetAssetPath(Selection.activeObject);
            string folder = string.IsNullOrEmpty(selected) ? "Assets" : AssetDatabase.IsValidFolder(selected) ? selected : FolderOf(selected);
            string path = AssetDatabase.GenerateUniqueAssetPath($"{folder}/Game.{Extension}");
            File.WriteAllText(path, "The JSON files in and below this folder are one set of Tickstone assets.\n");
            AssetDatabase.ImportAsset(path);
        }
    }
}
