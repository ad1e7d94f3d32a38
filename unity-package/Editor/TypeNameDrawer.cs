#nullable enable
using System;
using System.Linq;
using Tickstone.Engine;
using UnityEditor;
using UnityEngine;

namespace Tickstone.EditorTools
{
    /// <summary>Offers the program's replicators, and then its components, for a field that holds the name of one.</summary>
    [CustomPropertyDrawer(typeof(TypeNameAttribute))]
    internal sealed class TypeNameDrawer : PropertyDrawer
    {
        private ComponentType[]? types;

        public override void OnGUI(Rect position, SerializedProperty property, GUIContent label)
        {
            types ??= ComponentType.All().Where(type => !typeof(IRpc).IsAssignableFrom(type.Type)).OrderBy(type => !type.IsReplicator).ToArray();
            string name = property.stringValue;
            int current = Array.FindIndex(types, type => type.Name == name) + 1;

            // A name that no type has any more is shown, and kept until another is chosen.
            GUIContent[] choices = types.Select(type => type.IsReplicator ? type.Name : $"Components/{type.Name}").Prepend("None")
                .Concat(current == 0 && name.Length > 0 ? new[] { $"{name} (missing)" } : Array.Empty<string>()).Select(text => new GUIContent(text)).ToArray();
            current = choices.Length > types.Length + 1 ? choices.Length - 1 : current;
            int chosen = EditorGUI.Popup(position, EditorGUI.BeginProperty(position, label, property), current, choices);
            if (chosen != current)
            {
                property.stringValue = chosen == 0 ? "" : types[chosen - 1].Name;
            }

            EditorGUI.EndProperty();
        }
    }
}
