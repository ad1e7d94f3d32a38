#nullable enable
using System;
using System.Text;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>An asset file in memory.</summary>
    public sealed class AssetFile
    {
        /// <summary>Wraps the bytes of a file, which are UTF-8 or UTF-16.</summary>
        public AssetFile(string name, ReadOnlyMemory<byte> bytes) => (Name, Bytes) = (name ?? throw new ArgumentNullException(nameof(name)), bytes);

        /// <summary>Makes a file of JSON text.</summary>
        public AssetFile(string name, string json)
            : this(name, Encoding.UTF8.GetBytes(json ?? throw new ArgumentNullException(nameof(json))))
        {
        }

        /// <summary>What messages call it.</summary>
        public string Name { get; }

        /// <summary>Its contents.</summary>
        public ReadOnlyMemory<byte> Bytes { get; }

        /// <summary>The paths of the files that a load of this folder would read, for tools that pack them.</summary>
        public static unsafe string[] PathsIn(string folder)
        {
            TickstoneRuntime.EnsureLoaded();
            using var arena = new NativeArena();
            TksText path = arena.Text(folder ?? throw new ArgumentNullException(nameof(folder)));
            TksText* found;
            nuint count;
            AssetLoadException.Check(Native.tks_asset_files(path.data, path.length, &found, &count));
            return NativeArena.Read(found, (int)count);
        }
    }
}
