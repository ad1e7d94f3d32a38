#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Makes the C# objects of a native set, once, so that nothing reads native memory afterwards.</summary>
    internal sealed unsafe class AssetReader
    {
        private readonly Dictionary<IntPtr, Plan> plans = new Dictionary<IntPtr, Plan>();
        private readonly AssetTypes types;
        private readonly TksAssetObject* natives;
        private readonly object?[] objects;

        private AssetReader(AssetTypes types, TksAssetsInfo info)
        {
            this.types = types;
            natives = info.objects;
            objects = new object?[(int)info.object_count];
        }

        /// <summary>Every asset, and each nested object that has a C# type.</summary>
        public static List<(ulong Id, object Value)> ReadAll(AssetTypes types, TksAssetsInfo info)
        {
            var reader = new AssetReader(types, info);
            for (int index = 0; index < reader.objects.Length; index++)
            {
                reader.Create(index);
            }

            // Backwards, so that a nested struct is whole before its owner copies it.
            for (int index = reader.objects.Length - 1; index >= 0; index--)
            {
                reader.Fill(index);
            }

            return Enumerable.Range(0, reader.objects.Length).Where(index => reader.objects[index] != null).Select(index => (reader.natives[index].id, reader.objects[index]!)).ToList();
        }

        public T ObjectAt<T>(TksAssetObject* native) => objects[native - natives] is T found ? found : throw new TickstoneException(
            ErrorKind.Incompatible,
            $"{NativeArena.Read(native->file)}:{native->line}: a '{NativeArena.Read(*native->asset_type->names)}' cannot be read as a '{typeof(T)}', since no class that is not abstract stands for it.");

        private void Create(int index)
        {
            TksAssetObject native = natives[index];
            objects[index] = PlanOf(native.asset_type).Create?.Invoke() ?? (native.name.length > 0 ? new Asset() : null);
            if (objects[index] is Asset asset)
            {
                (asset.Id, asset.Name) = (new AssetId(native.id), NativeArena.Read(native.name));
            }
            else if (objects[index] is AiValue value)
            {
                value.Id = new AssetId(native.id);
            }
        }

        private void Fill(int index)
        {
            foreach ((AssetMember member, int place) in PlanOf(natives[index].asset_type).Members)
            {
                objects[index] = member.Read(objects[index]!, new AssetValue(this, natives[index].fields + place));
            }
        }

        private Plan PlanOf(TksAssetType* type)
        {
            if (plans.TryGetValue((IntPtr)type, out Plan? plan))
            {
                return plan;
            }

            // A built-in type may have no class of its own, and is then read as the nearest base that has.
            AssetTypeDescription[] lineage = NativeArena.Read(type->names, (int)type->name_count).Select(types.Named).SkipWhile(each => each?.Create == null).OfType<AssetTypeDescription>().ToArray();
            string[] fields = NativeArena.Read(type->field_names, (int)type->field_count);
            return plans[(IntPtr)type] = new Plan(lineage.FirstOrDefault()?.Create, lineage.SelectMany(each => each.Members).Select(member => (member, PlaceOf(member))).ToArray());

            int PlaceOf(AssetMember member) => Array.IndexOf(fields, member.Name) is >= 0 and int place ? place
                : throw new TickstoneException(ErrorKind.Incompatible, $"The built-in type of '{lineage[0].Type}' has no field '{member.Name}'.");
        }

        /// <summary>How the objects of one native type are made, and which field each member takes.</summary>
        private sealed class Plan
        {
            public Plan(Func<object>? create, (AssetMember, int)[] members) => (Create, Members) = (create, members);

            public Func<object>? Create { get; }

            public (AssetMember Member, int Place)[] Members { get; }
        }
    }
}
