#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The types that asset files can name: the built-in ones, and the program's own.</summary>
    public sealed unsafe class AssetTypes
    {
        private readonly Dictionary<Type, AssetTypeDescription> byType;
        private readonly Dictionary<string, AssetTypeDescription> byName = new Dictionary<string, AssetTypeDescription>();
        private readonly string typesFile;

        /// <summary>Gathers the types.</summary>
        /// <param name="filter">Chooses among the program's types; null takes all. Those that a chosen one mentions come with it.</param>
        public AssetTypes(Func<Type, bool>? filter = null)
        {
            byType = TypeRegistry.AssetTypes().ToDictionary(description => description.Type);
            var writer = new TypesFileWriter(byType);
            typesFile = writer.Write(byType.Values.Where(description => description.IsBuiltIn || (filter?.Invoke(description.Type) ?? true)));
            foreach (AssetTypeDescription description in writer.Included)
            {
                if (!byName.TryAdd(description.Name, description))
                {
                    throw new TickstoneException(
                        ErrorKind.InvalidArgument,
                        $"'{byName[description.Name].Type}' and '{description.Type}' both have the name '{description.Name}' in asset files. Give one a namespace, or another Name in its attribute.");
                }
            }
        }

        /// <summary>Loads files, and every <c>.json</c> and <c>.jsonc</c> file in folders and below them, as one set.</summary>
        /// <exception cref="AssetLoadException">Any file has a fault, or cannot be read.</exception>
        public AssetSet Load(params string[] paths)
        {
            using var arena = new NativeArena();
            using var types = new Registered(typesFile);
            ulong loaded;
            AssetLoadException.Check(Native.tks_assets_load(types.Handle, arena.Texts(paths ?? throw new ArgumentNullException(nameof(paths))), (nuint)paths.Length, &loaded));
            return new AssetSet(this, loaded);
        }

        /// <summary>Loads files from memory, as one set.</summary>
        /// <exception cref="AssetLoadException">Any file has a fault.</exception>
        public AssetSet Load(IEnumerable<AssetFile> files)
        {
            AssetFile[] all = (files ?? throw new ArgumentNullException(nameof(files))).ToArray();
            using var arena = new NativeArena();
            TksAssetFile* native = arena.Allocate<TksAssetFile>(all.Length);
            for (int index = 0; index < all.Length; index++)
            {
                native[index] = new TksAssetFile { name = arena.Text(all[index].Name), data = arena.Copy(all[index].Bytes.Span), size = (nuint)all[index].Bytes.Length };
            }

            using var types = new Registered(typesFile);
            ulong loaded;
            AssetLoadException.Check(Native.tks_assets_load_memory(types.Handle, native, (nuint)all.Length, &loaded));
            return new AssetSet(this, loaded);
        }

        /// <summary>Describes the program's types for the <c>tickstone</c> tool. Write it to a <c>*.types.json</c> in the assets' folder.</summary>
        public string ToTypesFile()
        {
            using var types = new Registered(typesFile);
            TksText json;
            Errors.Check(Native.tks_asset_types_file(types.Handle, &json));
            return NativeArena.Read(json) + "\n";
        }

        /// <summary>The JSON Schema of asset files, by which an editor completes and checks them.</summary>
        public string ToJsonSchema()
        {
            using var types = new Registered(typesFile);
            TksText json;
            Errors.Check(Native.tks_asset_types_schema(types.Handle, &json));
            return NativeArena.Read(json) + "\n";
        }

        internal ulong CreateWatcher(string path)
        {
            using var arena = new NativeArena();
            using var types = new Registered(typesFile);
            TksText text = arena.Text(path);
            ulong watcher;
            Errors.Check(Native.tks_asset_watcher_create(types.Handle, text.data, text.length, &watcher));
            return watcher;
        }

        internal AssetTypeDescription? Named(string name) => byName.GetValueOrDefault(name);

        internal string? NameOf(Type type) => byType.GetValueOrDefault(type)?.Name;

        /// <summary>The native list of the types, for one call.</summary>
        private readonly struct Registered : IDisposable
        {
            public Registered(string typesFile)
            {
                TickstoneRuntime.EnsureLoaded();
                using var arena = new NativeArena();
                TksText json = arena.Text(typesFile);
                ulong created;
                Errors.Check(Native.tks_asset_types_create(&created));
                Handle = created;
                int status = Native.tks_asset_types_add(created, null, 0, json.data, json.length);
                if (status != Native.TKS_OK)
                {
                    Dispose();
                    AssetLoadException.Check(status);
                }
            }

            public ulong Handle { get; }

            public void Dispose() => _ = Native.tks_asset_types_destroy(Handle);
        }
    }
}
