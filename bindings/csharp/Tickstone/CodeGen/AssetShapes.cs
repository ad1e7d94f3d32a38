#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Json = Tickstone.TypesFileWriter;

namespace Tickstone.CodeGen
{
    /// <summary>How a member of an asset type is described, and read.</summary>
    /// <typeparam name="T">The member's type.</typeparam>
    public sealed class AssetShape<T>
    {
        internal AssetShape(Func<TypesFileWriter, string> kind, Func<AssetValue, T> read, Func<T, TypesFileWriter, string?> write) => (Kind, Read, Write) = (kind, read, write);

        /// <summary>Its spelling in a types file.</summary>
        internal Func<TypesFileWriter, string> Kind { get; }

        internal Func<AssetValue, T> Read { get; }

        /// <summary>A value as JSON, or null if no file could give it.</summary>
        internal Func<T, TypesFileWriter, string?> Write { get; }
    }

    /// <summary>Makes the shapes of asset types' members. A kind is spelt as in a types file.</summary>
    public static class AssetShapes
    {
        /// <summary>A <c>bool</c>.</summary>
        public static AssetShape<bool> Bool() => new AssetShape<bool>(_ => "bool", value => value.Truth, (truth, _) => truth ? "true" : "false");

        /// <summary>A string.</summary>
        public static AssetShape<string> Text() => new AssetShape<string>(_ => "text", value => value.Text, (text, _) => Json.Text(text));

        /// <summary>An integer.</summary>
        public static AssetShape<T> Integer<T>(string kind, Func<long, T> convert)
            where T : IFormattable => new AssetShape<T>(_ => kind, value => convert(value.Integer), (number, _) => Json.Number(number));

        /// <summary>A <c>float</c> or <c>double</c>.</summary>
        public static AssetShape<T> Float<T>(string kind, Func<double, T> convert)
            where T : IFormattable => new AssetShape<T>(_ => kind, value => convert(value.Number), (number, _) => Json.Number(number));

        /// <summary>A vector, colour or rotation, which is nothing but floats.</summary>
        public static AssetShape<T> Vector<T>(string kind)
            where T : unmanaged => new AssetShape<T>(
                _ => kind,
                value => value.Vector<T>(),
                (vector, _) => Json.List(MemoryMarshal.Cast<byte, float>(Raw.Bytes(ref vector)).ToArray().Select(part => Json.Number(part))));

        /// <summary>An enum.</summary>
        public static AssetShape<T> Enum<T>(string name, bool isFlags, Func<long, T> convert, Func<T, long> numberOf, params (string Name, long Number, string Doc)[] values)
        {
            string? entries = Json.List(values.Select(value => Json.Object(("Name", Json.Text(value.Name)), ("Number", Json.Number(value.Number)), ("Doc", Json.Text(value.Doc)))));
            string description = Json.Object(("Name", Json.Text(name)), ("Flags", Json.Flag(isFlags)), ("Values", entries));
            return new AssetShape<T>(writer => writer.MentionEnum(name, description), value => convert(value.Integer), (value, _) => Write(numberOf(value)));

            string? Write(long number) => values.Where(value => value.Number == number).Select(value => Json.Text(value.Name)).FirstOrDefault() ?? (isFlags ? Json.Number(number) : null);
        }

        /// <summary>A nested object, or a reference to an asset.</summary>
        public static AssetShape<T> Object<T>() => new AssetShape<T>(
            writer => NameOf(typeof(T), writer),
            value => value.Object<T>(),
            (value, writer) => value is null or Asset ? null : writer.Nested(value));

        /// <summary>The id of any asset, or zero.</summary>
        public static AssetShape<AssetId> Id() => new AssetShape<AssetId>(_ => "asset?", value => value.Id, (id, _) => Write(id));

        /// <summary>An <see cref="AssetRef{T}"/>.</summary>
        public static AssetShape<AssetRef<T>> Ref<T>()
            where T : Asset => new AssetShape<AssetRef<T>>(writer => NameOf(typeof(T), writer) + "?", value => new AssetRef<T>(value.Id), (reference, _) => Write(reference.Id));

        /// <summary>An object or string that may be null.</summary>
        public static AssetShape<T?> OrNull<T>(AssetShape<T> inner)
            where T : class => new AssetShape<T?>(
                writer => inner.Kind(writer) + "?",
                value => value.IsNull ? null : inner.Read(value),
                (value, writer) => value == null ? "null" : inner.Write(value, writer));

        /// <summary>A struct that may be null.</summary>
        public static AssetShape<T?> Nullable<T>(AssetShape<T> inner)
            where T : struct => new AssetShape<T?>(
                writer => inner.Kind(writer).TrimEnd('?') + "?",
                value => value.IsNull ? default(T?) : inner.Read(value),
                (value, writer) => value.HasValue ? inner.Write(value.Value, writer) : "null");

        /// <summary>An array, or what <paramref name="convert"/> makes of one.</summary>
        public static AssetShape<TList> List<TList, T>(AssetShape<T> item, Func<T[], TList> convert)
            where TList : IEnumerable<T> => new AssetShape<TList>(
                writer => item.Kind(writer) + "[]",
                value =>
                {
                    var items = new T[value.Count];
                    for (int index = 0; index < items.Length; index++)
                    {
                        items[index] = item.Read(value.Item(index));
                    }

                    return convert(items);
                },
                (items, writer) => items == null ? "[]" : Json.List(items.Select(each => item.Write(each, writer))));

        /// <summary>A dictionary whose keys are strings. It is filled in order of key.</summary>
        public static AssetShape<TMap> Map<TMap, T>(AssetShape<T> item, Func<Dictionary<string, T>, TMap> convert)
            where TMap : IEnumerable<KeyValuePair<string, T>> => new AssetShape<TMap>(
                writer => item.Kind(writer) + "{}",
                value =>
                {
                    var entries = new Dictionary<string, T>(value.Count);
                    for (int index = 0; index < value.Count; index++)
                    {
                        entries.Add(value.Key(index), item.Read(value.Entry(index)));
                    }

                    return convert(entries);
                },
                (entries, writer) =>
                {
                    var written = new List<(string Key, string? Json)>();
                    foreach (KeyValuePair<string, T> entry in entries ?? convert(new Dictionary<string, T>()))
                    {
                        written.Add((entry.Key, item.Write(entry.Value, writer)));
                    }

                    return written.Exists(entry => entry.Json == null) ? null : Json.Object(written.ToArray());
                });

        private static string NameOf(Type type, TypesFileWriter writer) => type == typeof(Asset) ? "asset" : writer.Mention(type).Name;

        private static string Write(AssetId id) => id.Value == 0 ? "null" : Json.Number(id.Value);
    }
}
