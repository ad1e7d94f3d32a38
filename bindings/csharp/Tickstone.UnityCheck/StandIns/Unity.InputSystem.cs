// Declarations of what the package uses of the Input System package, written from Unity's scripting reference. They have no behaviour.
#nullable disable
#pragma warning disable

namespace UnityEngine.InputSystem
{
    public enum Key { A, D, E, Q, S, W, Space, Tab }
    public class Keyboard { public static extern Keyboard current { get; } public extern Controls.KeyControl this[Key key] { get; } }
}

namespace UnityEngine.InputSystem.Controls
{
    public class KeyControl { public extern bool isPressed { get; } public extern bool wasPressedThisFrame { get; } }
}
