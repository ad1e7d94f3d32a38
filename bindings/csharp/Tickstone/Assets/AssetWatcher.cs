#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Loads a file or folder again whenever it has changed. It starts no thread: poll it between frames, a few times a second.</summary>
    public sealed class AssetWatcher : IDisposable
    {
        private readonly AssetTypes types;
        private ulong handle;

        /// <summary>Reads nothing yet: the first poll loads the files.</summary>
        public AssetWatcher(string path, AssetTypes? types = null)
        {
            this.types = types ?? new AssetTypes();
            handle = this.types.CreateWatcher(path ?? throw new ArgumentNullException(nameof(path)));
        }

        /// <summary>A new set if the files differ from those of the last poll, and otherwise null.</summary>
        /// <exception cref="AssetLoadException">An edit is bad. It is thrown once for each, and the old set is as it was.</exception>
        public unsafe AssetSet? Poll()
        {
            ulong loaded;
            AssetLoadException.Check(Native.tks_asset_watcher_poll(handle != 0 ? handle : throw new ObjectDisposedException(nameof(AssetWatcher)), &loaded));
            return loaded == 0 ? null : new AssetSet(types, loaded);
        }

        /// <summary>Frees the watcher. The sets that it gave stay good.</summary>
        public void Dispose()
        {
            _ = Native.tks_asset_watcher_destroy(handle);
            handle = 0;
        }
    }
}
