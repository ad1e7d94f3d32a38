#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>
    /// An immutable set of assets, which any number of worlds and threads can share. Looking one up makes no garbage. A set needs
    /// no disposal, but after <see cref="TickstoneRuntime.Shutdown"/> it must be loaded again before a world can take it.
    /// </summary>
    /// <example><code>
    /// world.Assets = AssetSet.Load("assets");
    /// Card spark = world.Assets.Get&lt;Card&gt;("spark");
    /// </code></example>
    public sealed unsafe class AssetSet
    {
        private readonly Dictionary<ulong, object> byId = new Dictionary<ulong, object>();
        private readonly Dictionary<string, Asset[]> byName = new Dictionary<string, Asset[]>();
        private readonly Asset[] assets = Array.Empty<Asset>();
        private readonly AssetTypes? types;

        /// <summary>Takes over a native set.</summary>
        internal AssetSet(AssetTypes types, ulong handle)
        {
            (this.types, Handle) = (types, handle);
            try
            {
                var info = new TksAssetsInfo { size = (uint)sizeof(TksAssetsInfo) };
                Errors.Check(Native.tks_assets_info(handle, &info));
                (Hash, FileCount) = (info.hash, (int)info.file_count);
                List<(ulong Id, object Value)> objects = AssetReader.ReadAll(types, info);
                objects.ForEach(each => byId.Add(each.Id, each.Value));
                assets = objects.Select(each => each.Value).OfType<Asset>().OrderBy(asset => asset.Name, StringComparer.Ordinal).ThenBy(asset => asset.Id.Value).ToArray();
                byName = assets.GroupBy(asset => asset.Name).ToDictionary(namesakes => namesakes.Key, namesakes => namesakes.ToArray());

                var check = new AssetCheck(this);
                foreach ((ulong id, object value) in objects)
                {
                    if (value is ICheckedAsset subject)
                    {
                        check.Run(id, subject);
                    }
                }

                check.ThrowIfAny();
            }
            catch
            {
                _ = Native.tks_assets_destroy(handle);
                throw;
            }
        }

        private AssetSet()
        {
        }

        /// <summary>Gives back the native set, which worlds keep for as long as they need it.</summary>
        ~AssetSet()
        {
            if (Handle != 0)
            {
                _ = Native.tks_assets_destroy(Handle);
            }
        }

        /// <summary>The set that a world starts with.</summary>
        public static AssetSet Empty { get; } = new AssetSet();

        /// <summary>How many assets it has.</summary>
        public int Count => assets.Length;

        /// <summary>How many files were read.</summary>
        public int FileCount { get; }

        /// <summary>A hash of every asset's id, name, type and values. How the files are named, ordered and spelt does not matter.</summary>
        public ulong Hash { get; }

        /// <summary>The native handle, which is good while this object is kept alive.</summary>
        internal ulong Handle { get; }

        private string Advice => types == null ? " The set is empty: give World.Assets a loaded one." : "";

        /// <inheritdoc cref="AssetTypes.Load(string[])"/>
        public static AssetSet Load(params string[] paths) => new AssetTypes().Load(paths);

        /// <inheritdoc cref="AssetTypes.Load(IEnumerable{AssetFile})"/>
        public static AssetSet Load(IEnumerable<AssetFile> files) => new AssetTypes().Load(files);

        /// <summary>The assets of a type and those derived from it, in order of name, in a new array.</summary>
        public T[] All<T>()
            where T : Asset => assets.OfType<T>().ToArray();

        /// <summary>The one <typeparamref name="T"/> with this name.</summary>
        public T Get<T>(string name)
            where T : Asset => TryGet(name, out T? asset) ? asset : throw NotFound(name, typeof(T));

        /// <summary>The asset with this id, or the nested object that the native library has handed back by it.</summary>
        public T Get<T>(AssetId id)
            where T : class => TryGet(id, out T? found) ? found : throw NotFound(id, typeof(T));

        /// <summary>The asset that a reference names.</summary>
        public T Get<T>(AssetRef<T> reference)
            where T : Asset => Get<T>(reference.Id);

        /// <summary>Finds the <typeparamref name="T"/> with this name, if there is exactly one.</summary>
        public bool TryGet<T>(string name, [NotNullWhen(true)] out T? asset)
            where T : Asset
        {
            int count = 0;
            asset = null;
            foreach (Asset namesake in byName.GetValueOrDefault(name ?? throw new ArgumentNullException(nameof(name)), Array.Empty<Asset>()))
            {
                if (namesake is T fitting)
                {
                    asset = ++count == 1 ? fitting : null;
                }
            }

            return asset != null;
        }

        /// <summary>Finds the asset or nested object with this id, if it is a <typeparamref name="T"/>.</summary>
        public bool TryGet<T>(AssetId id, [NotNullWhen(true)] out T? found)
            where T : class => (found = byId.GetValueOrDefault(id.Value) as T) != null;

        /// <summary>Finds the asset that a reference names. A reference from a peer, an older save or an earlier set may name none.</summary>
        public bool TryGet<T>(AssetRef<T> reference, [NotNullWhen(true)] out T? asset)
            where T : Asset => TryGet(reference.Id, out asset);

        private TickstoneException NotFound(AssetId id, Type wanted) => new TickstoneException(
            ErrorKind.NotFound,
            id.Value == 0 ? $"The reference to a {wanted.Name} is null. Test it with IsNull or TryGet first."
            : byId.TryGetValue(id.Value, out object? other) ? $"The Guid {id.Value} is that of the {other.GetType().Name} '{other}', which is no {wanted.Name}."
            : $"No asset has the Guid {id.Value}.{Advice}");

        /// <summary>The native library knows the nearest name, and where namesakes are written.</summary>
        private TickstoneException NotFound(string name, Type wanted)
        {
            using var arena = new NativeArena();
            TksText text = arena.Text(name), type = arena.Text(types?.NameOf(wanted));
            TksAssetObject* found;
            int status = Native.tks_assets_find(Handle, text.data, text.length, type.data, type.length, &found);
            return status == Native.TKS_ERROR_NOT_FOUND ? Errors.FromStatus(status)
                : new TickstoneException(ErrorKind.NotFound, $"No {wanted.Name} is named '{name}'.{Advice}");
        }
    }
}
