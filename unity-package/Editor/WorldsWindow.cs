#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.Engine;
using Tickstone.Hosting;
using UnityEditor;
using UnityEngine;

namespace Tickstone.EditorTools
{
    /// <summary>Shows the worlds that exist, their entities with live values, and their statistics.</summary>
    internal sealed class WorldsWindow : EditorWindow
    {
        private const int MostEntities = 200;

        // Everything that is drawn is read beforehand, because Unity needs each event's layout to match the last.
        private World[] worlds = Array.Empty<World>();
        private string[] titles = Array.Empty<string>();
        private List<(Entity Entity, string Label)> entities = new List<(Entity, string)>();
        private List<(string Name, string Value)> details = new List<(string, string)>();
        private World? world;
        private TickstoneRunner? runner;
        private Entity selected;
        private string filter = "";
        private Vector2 listScroll, detailScroll;
        private double nextRead;

        [MenuItem("Window/Tickstone/Worlds")]
        private static void Open() => GetWindow<WorldsWindow>("Tickstone");

        private static void Row(string name, string value)
        {
            GUILayout.BeginHorizontal();
            GUILayout.Label(name, EditorStyles.boldLabel, GUILayout.Width(220));
            GUILayout.Label(value, EditorStyles.wordWrappedLabel);
            GUILayout.EndHorizontal();
        }

        private void OnInspectorUpdate()
        {
            double now = EditorApplication.timeSinceStartup;
            if (now >= nextRead)
            {
                Read();

                // A large world is read less often, so that the window takes at most a twentieth of the time.
                nextRead = now + (20 * (EditorApplication.timeSinceStartup - now));
                Repaint();
            }
        }

        private void OnSelectionChange()
        {
            if (Selection.activeGameObject != null && Selection.activeGameObject.TryGetComponent(out EntityLink link) && link.World != null)
            {
                (world, selected, nextRead) = (link.World, link.Entity, 0);
            }
        }

        private void Read()
        {
            worlds = TickstoneRuntime.GetWorlds();
            titles = worlds.Select(WorldReport.Title).ToArray();
            if (!worlds.Contains(world))
            {
                (world, selected) = (worlds.FirstOrDefault(), Entity.Null);
            }

            if (world != null)
            {
                runner = TickstoneLoop.Runners.FirstOrDefault(each => each.Session?.Peers.Contains(world.Net) == true);
                entities = WorldReport.Find(world, filter, MostEntities);
                details = WorldReport.Values(world, selected).Append(("", "")).Concat(WorldReport.Statistics(world)).ToList();
            }
        }

        private void OnGUI()
        {
            if (worlds.Length == 0)
            {
                EditorGUILayout.HelpBox("There is no world. Enter Play mode with a Tickstone Runner in the scene.", MessageType.Info);
                return;
            }

            DrawToolbar();
            GUILayout.BeginHorizontal();
            listScroll = GUILayout.BeginScrollView(listScroll, GUILayout.Width(position.width * 0.4f));
            foreach ((Entity entity, string label) in entities)
            {
                if (GUILayout.Button(label, entity == selected ? EditorStyles.boldLabel : EditorStyles.label))
                {
                    (selected, nextRead) = (entity, 0);
                }
            }

            GUILayout.Label(entities.Count == MostEntities ? $"These are the first {MostEntities}. Search to see others." : "");
            GUILayout.EndScrollView();
            detailScroll = GUILayout.BeginScrollView(detailScroll);
            details.ForEach(row => Row(row.Name, row.Value));
            GUILayout.EndScrollView();
            GUILayout.EndHorizontal();
        }

        private void DrawToolbar()
        {
            GUILayout.BeginHorizontal(EditorStyles.toolbar);
            World chosen = worlds[EditorGUILayout.Popup(Math.Max(Array.IndexOf(worlds, world), 0), titles, EditorStyles.toolbarPopup, GUILayout.Width(220))];
            if (chosen != world)
            {
                (world, selected, nextRead) = (chosen, Entity.Null, 0);
            }

            Session? session = runner == null ? null : runner.Session;
            GUI.enabled = session != null && session.Peers.Contains(chosen.Net) && session.Focus != chosen.Net;
            if (GUILayout.Button("Play as this", EditorStyles.toolbarButton, GUILayout.Width(90)))
            {
                session!.Focus = chosen.Net!;
            }

            GUI.enabled = true;
            if (GUILayout.Button("Inspect", EditorStyles.toolbarButton, GUILayout.Width(60)) && !chosen.IsDisposed)
            {
                var options = new InspectorOptions { Title = WorldReport.Title(chosen), AllowEditing = true };
                Application.OpenURL((chosen.Inspector ?? chosen.StartInspector(options)).Url);
            }

            filter = EditorGUILayout.TextField(filter, EditorStyles.toolbarSearchField);
            GUILayout.EndHorizontal();
        }
    }
}
