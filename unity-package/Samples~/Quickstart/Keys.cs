#nullable enable
using Tickstone;
#if ENABLE_INPUT_SYSTEM && HAS_INPUT_SYSTEM
using UnityEngine.InputSystem;
#else
using UnityEngine;
using Key = UnityEngine.KeyCode;
#endif

namespace Quickstart
{
    /// <summary>The keyboard, through whichever input system the project has enabled.</summary>
    internal static class Keys
    {
        public static Vec3 Direction => new Vec3(Axis(Key.A, Key.D), 0, Axis(Key.S, Key.W));

        public static bool Hurt => WasPressed(Key.Space);

        public static bool Switch => WasPressed(Key.Tab);

        private static float Axis(Key less, Key more) => (IsHeld(more) ? 1 : 0) - (IsHeld(less) ? 1 : 0);

#if ENABLE_INPUT_SYSTEM && HAS_INPUT_SYSTEM
        private static bool IsHeld(Key key) => Keyboard.current?[key].isPressed == true;

        private static bool WasPressed(Key key) => Keyboard.current?[key].wasPressedThisFrame == true;
#else
        private static bool IsHeld(Key key) => Input.GetKey(key);

        private static bool WasPressed(Key key) => Input.GetKeyDown(key);
#endif
    }
}
