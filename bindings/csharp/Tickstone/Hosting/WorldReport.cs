#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Tickstone.Hosting
{
    /// <summary>Describes a world in text, for a tool to show. It uses reflection and makes garbage, so it is not for gameplay.</summary>
    public static class WorldReport
    {
        private const int MostDepth = 4;
        private const int MostElements = 16;
        private const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        /// <summary>The world's part in its game, such as "Host on port 7777".</summary>
        public static string Title(World world) => (world ?? throw new ArgumentNullException(nameof(world))).Net switch
        {
            Server { Port: 0, LocalPlayer: not 0 } => "Offline",
            Server server => $"{(server.LocalPlayer == 0 ? "Server" : "Host")} on port {server.Port}",
            Client client => $"Client {client.LocalPlayer}, {client.State}",
            Replay => "Replay",
            _ => "World",
        };

        /// <summary>The first entities whose label holds every word of a filter, in any letter case.</summary>
        public static List<(Entity Entity, string Label)> Find(World world, string filter, int most)
        {
            string[] words = (filter ?? "").Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries);
            return (world ?? throw new ArgumentNullException(nameof(world))).Query().ToArray()
                .OrderBy(entity => entity.Index)
                .Select(entity => (Entity: entity, Label: $"{entity}  {string.Join(", ", TypesOf(world, entity).Select(type => type.Type.Name))}"))
                .Where(row => words.All(word => row.Label.Contains(word, StringComparison.OrdinalIgnoreCase)))
                .Take(most).ToList();
        }

        /// <summary>An entity's components with their values, or nothing if it is gone. Reading them counts as no change.</summary>
        public static List<(string Name, string Value)> Values(World world, Entity entity) =>
            !(world ?? throw new ArgumentNullException(nameof(world))).IsAlive(entity) ? new List<(string, string)>() : TypesOf(world, entity).Select(type =>
            {
                Store store = world.StoreOf(type);
                object? value = type.Box(store, entity);
                return (type.Type.Name + (IsEnabled(store, entity) ? "" : " (disabled)"), value == null ? "" : Text(value, 0));
            }).ToList();

        /// <summary>The world's counts, its network's measurements, and the fields that have cost the most.</summary>
        public static List<(string Name, string Value)> Statistics(World world)
        {
            WorldStats counts = (world ?? throw new ArgumentNullException(nameof(world))).Stats;
            var rows = new List<(string, string)> { ("Tick", $"{world.Time.Tick}"), ("Entities", $"{counts.Entities}"), ("Memory", Size(counts.MemoryBytes)) };
            if (world.Net is not NetPeer peer)
            {
                return rows;
            }

            rows.Add(("Network", Link(peer.Stats)));
            if (peer is Server server)
            {
                rows.AddRange(server.Clients.Where(client => client != server.LocalPlayer)
                    .Select(client => ($"Client {client}", $"{Link(server.StatsOf(client))}, {server.StatsOf(client).MissedInputs} inputs missed")));
            }
            else
            {
                rows.Add(("Prediction", $"{peer.Stats.Lead:0.0} ticks ahead, {peer.Stats.Rollbacks} rollbacks"));
            }

            rows.AddRange(peer.Traffic().Where(row => row.Bits > 0).OrderByDescending(row => row.Bits).Take(MostElements)
                .Select(row => (row.Component == row.Replicator ? row.Replicator : $"{row.Replicator}: {row.Component}.{row.Field}", Size(row.Bits / 8))));
            return rows;
        }

        private static unsafe bool IsEnabled(Store store, Entity entity) => store.FindEnabled(entity) != null;

        private static IEnumerable<ComponentType> TypesOf(World world, Entity entity) =>
            world.ComponentsOf(entity).OrderBy(type => !type.IsReplicator).ThenBy(type => type.Type.Name, StringComparer.Ordinal);

        private static string Link(NetStats stats) =>
            $"{stats.Rtt.TotalMilliseconds:0} ms, {stats.Loss:0%} loss, {Size(stats.WireBytesSent)} sent, {Size(stats.WireBytesReceived)} received";

        private static string Size(long bytes) => bytes < 10_000 ? $"{bytes} B" : bytes < 10_000_000 ? $"{bytes / 1000} kB" : $"{bytes / 1_000_000} MB";

        /// <summary>It reads fields and never properties, whose getters could throw or change something.</summary>
        private static string Text(object? value, int depth)
        {
            if (value == null || depth > MostDepth)
            {
                return value == null ? "null" : "...";
            }

            if (value is ICollection || (value is IEnumerable && value.GetType().Assembly == typeof(World).Assembly))
            {
                List<string> elements = ((IEnumerable)value).Cast<object?>().Take(MostElements + 1).Select((element, index) => index < MostElements ? Text(element, depth + 1) : "...").ToList();
                return $"[{string.Join(", ", elements)}]";
            }

            Type? describer = value.GetType().GetMethod(nameof(ToString), Type.EmptyTypes)?.DeclaringType;
            if (describer != typeof(object) && describer != typeof(ValueType))
            {
                return Convert.ToString(value, CultureInfo.InvariantCulture) ?? "";
            }

            // An auto-property's field is named <Property>k__BackingField.
            string fields = string.Join(", ", value.GetType().GetFields(Members).Select(field => $"{field.Name.TrimStart('<').Split('>')[0]}: {Text(field.GetValue(value), depth + 1)}"));
            return depth == 0 ? fields : $"{{{fields}}}";
        }
    }
}
