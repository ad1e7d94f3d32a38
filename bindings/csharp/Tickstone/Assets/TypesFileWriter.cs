#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>Describes C# types to the native library, as a types file. Every string here that is no name is JSON.</summary>
    internal sealed class TypesFileWriter
    {
        private readonly Dictionary<Type, AssetTypeDescription> known;
        private readonly SortedDictionary<string, string> enums = new SortedDictionary<string, string>(StringComparer.Ordinal);

        public TypesFileWriter(Dictionary<Type, AssetTypeDescription> known) => this.known = known;

        /// <summary>The types that were asked for, and those that they mention.</summary>
        public List<AssetTypeDescription> Included { get; } = new List<AssetTypeDescription>();

        public static string Text(string? text) =>
            $"\"{string.Concat((text ?? "").Select(letter => letter is < ' ' or '"' or '\\' ? $"\\u{(int)letter:x4}" : letter.ToString()))}\"";

        public static string Number(IFormattable number) => number switch
        {
            float single when float.IsFinite(single) => Shortest(single),
            double wide when double.IsFinite(wide) => wide.ToString("R", CultureInfo.InvariantCulture),
            float or double => Text(number.ToString(null, CultureInfo.InvariantCulture)),
            _ => number.ToString(null, CultureInfo.InvariantCulture),
        };

        /// <summary>Null if an item is.</summary>
        public static string? List(IEnumerable<string?> items) => items.ToArray() is var all && all.Contains(null) ? null : $"[{string.Join(",", all)}]";

        /// <summary>Leaves out the keys whose value is null.</summary>
        public static string Object(params (string Key, string? Value)[] entries) =>
            $"{{{string.Join(",", entries.Where(entry => entry.Value != null).Select(entry => $"{Text(entry.Key)}:{entry.Value}"))}}}";

        public static string? Flag(bool isSet) => isSet ? "true" : null;

        public string Write(IEnumerable<AssetTypeDescription> wanted)
        {
            Included.AddRange(wanted);
            var types = new List<(string Name, string Json)>();
            for (int index = 0; index < Included.Count; index++)
            {
                if (!Included[index].IsBuiltIn)
                {
                    types.Add((Included[index].Name, Describe(Included[index])));
                }
            }

            return Object(("Version", "1"), ("Types", List(types.OrderBy(type => type.Name, StringComparer.Ordinal).Select(type => type.Json))), ("Enums", List(enums.Values)));
        }

        public AssetTypeDescription Mention(Type type)
        {
            AssetTypeDescription description = known.GetValueOrDefault(type)
                ?? throw new TickstoneException(ErrorKind.InvalidArgument, $"'{type}' is used in an asset type, but is not registered. Mark it [AssetData] or [NetAssetObject].");
            if (!Included.Contains(description))
            {
                Included.Add(description);
            }

            return description;
        }

        public string MentionEnum(string name, string json)
        {
            enums[name] = json;
            return name;
        }

        /// <summary>A nested object that is a default. A struct is there whether or not anyone meant it, so it must do as a default member by member.</summary>
        public string? Nested(object value)
        {
            AssetTypeDescription type = Mention(value.GetType());
            (string Key, string? Json)[] members = Lineage(type).SelectMany(each => each.Members)
                .Select(member => (member.Name, value is ValueType ? member.DefaultIn(value, this) : member.Write(value, this))).ToArray();
            return members.Any(member => member.Json == null) ? null : Object(members.Prepend(("$type", Text(type.Name))).ToArray());
        }

        // Mono's "R" has more digits than .NET's for some floats, and the types file should not depend on the runtime.
        private static string Shortest(float number) => Enumerable.Range(6, 4).Select(digits => number.ToString($"G{digits}", CultureInfo.InvariantCulture))
            .First(text => float.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out float read) && read == number);

        private IEnumerable<AssetTypeDescription> Lineage(AssetTypeDescription type) => type.Base == null ? new[] { type } : Lineage(Mention(type.Base)).Append(type);

        private string Describe(AssetTypeDescription type)
        {
            // A constructor may give the members of a base other defaults, and an abstract base has no instance to ask.
            object? sample = type.Create?.Invoke();
            IEnumerable<AssetMember> inherited = Lineage(type).Where(each => each != type && !each.IsBuiltIn && sample != null).SelectMany(each => each.Members);
            return Object(
                ("Name", Text(type.Name)),
                ("Doc", Text(type.Doc)),
                ("Nested", Flag(!typeof(Asset).IsAssignableFrom(type.Type))),
                ("Abstract", Flag(sample == null)),
                ("Base", type.Base == null ? null : Text(Mention(type.Base).Name)),
                ("FormerNames", List(type.FormerNames.Select(Text))),
                ("Fields", List(type.Members.Select(member => Describe(member, sample)))),
                ("Defaults", Object(inherited.Select(member => (member.Name, member.DefaultIn(sample!, this))).ToArray())));
        }

        private string Describe(AssetMember member, object? sample) => Object(
            ("Name", Text(member.Name)),
            ("Type", Text(member.Kind(this))),
            ("Doc", Text(member.Doc)),
            ("Default", sample == null ? null : member.DefaultIn(sample, this)),
            ("Min", double.IsNegativeInfinity(member.Min) ? null : Number(member.Min)),
            ("Max", double.IsPositiveInfinity(member.Max) ? null : Number(member.Max)),
            ("MinLength", member.MinLength > 0 ? Number(member.MinLength) : null),
            ("MaxLength", member.MaxLength < int.MaxValue ? Number(member.MaxLength) : null),
            ("Shorthand", Flag(member.Shorthand)),
            ("FormerNames", List(member.FormerNames.Select(Text))));
    }
}
