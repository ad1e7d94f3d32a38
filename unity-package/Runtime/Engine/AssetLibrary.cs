#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>The asset files of one folder, packed so that a build on any platform has them. Unity makes it from a <c>.tksassets</c> file in that folder.</summary>
    public sealed class AssetLibrary : ScriptableObject
    {
        [SerializeField, HideInInspector]
        private List<PackedFile> files = new List<PackedFile>();

        /// <summary>The files, each named by its path in the project.</summary>
        public IEnumerable<AssetFile> Files => files.Select(file => new AssetFile(file.Path, file.Bytes));

        /// <summary>Packs files. The importer does this.</summary>
        public static AssetLibrary Of(IEnumerable<AssetFile> files)
        {
            AssetLibrary library = CreateInstance<AssetLibrary>();
            library.files = files.Select(file => new PackedFile { Path = file.Name, Bytes = file.Bytes.ToArray() }).ToList();
            return library;
        }

        /// <summary>Loads the files into a new set.</summary>
        /// <exception cref="AssetLoadException">Any file has a fault.</exception>
        public AssetSet Load() => AssetSet.Load(Files);

        [Serializable]
        private struct PackedFile
        {
            public string Path;
            public byte[] Bytes;
        }
    }
}
