#nullable enable
using System;
using System.Runtime.InteropServices;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A value of a native set that is being read.</summary>
    internal readonly unsafe struct AssetValue
    {
        private readonly AssetReader reader;
        private readonly TksAssetValue* native;

        public AssetValue(AssetReader reader, TksAssetValue* native)
        {
            this.reader = reader;
            this.native = native;
        }

        public bool IsNull => native->kind == Native.TKS_ASSET_NULL;

        public bool Truth => As(Native.TKS_ASSET_BOOL)->integer != 0;

        public long Integer => As(Native.TKS_ASSET_INTEGER)->integer;

        public double Number => As(Native.TKS_ASSET_FLOAT)->number;

        public string Text => NativeArena.Read(new TksText { data = (byte*)As(Native.TKS_ASSET_TEXT)->data, length = native->count });

        public AssetId Id => IsNull ? default : new AssetId(unchecked((ulong)As(Native.TKS_ASSET_OBJECT)->integer));

        public int Count => (int)native->count;

        public T Vector<T>()
            where T : unmanaged => MemoryMarshal.Read<T>(new ReadOnlySpan<byte>(As(Native.TKS_ASSET_VECTOR)->data, 4 * sizeof(float)));

        public T Object<T>() => reader.ObjectAt<T>((TksAssetObject*)As(Native.TKS_ASSET_OBJECT)->data);

        public AssetValue Item(int index) => Inside(Native.TKS_ASSET_LIST, index);

        public string Key(int index) => Inside(Native.TKS_ASSET_MAP, 2 * index).Text;

        public AssetValue Entry(int index) => Inside(Native.TKS_ASSET_MAP, (2 * index) + 1);

        private AssetValue Inside(uint kind, int index) => new AssetValue(reader, (TksAssetValue*)As(kind)->data + index);

        private TksAssetValue* As(uint kind) => native->kind == kind ? native
            : throw new TickstoneException(ErrorKind.Incompatible, "A member of a BuiltIn asset class does not have the type of the built-in field.");
    }
}
