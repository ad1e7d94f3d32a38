#nullable enable
using Tickstone;
#if ENABLE_INPUT_SYSTEM && HAS_INPUT_SYSTEM
using UnityEngine.InputSystem;
#else
using UnityEngine;
using Key = UnityEngine.KeyCode;
#endif

namespace Arena
{
    /// <summary>The keyboard, through whichever input system the project has enabled.</summary>
    internal static class Keys
    {
        public const string Help = "WASD moves, Space shoots the nearest monster, E throws a fireball at it, and Q dashes.";

        public static Controls Read(Vec3 aim) => new Controls
        {
            Walk = new Vec3(Held(Key.D) - Held(Key.A), 0, Held(Key.W) - Held(Key.S)),
            Aim = aim,
            Shoot = Held(Key.Space) > 0,
            Fireball = Held(Key.E) > 0,
            Dash = Held(Key.Q) > 0,
        };

#if ENABLE_INPUT_SYSTEM && HAS_INPUT_SYSTEM
        private static int Held(Key key) => Keyboard.current?[key].isPressed == true ? 1 : 0;
#else
        private static int Held(Key key) => Input.GetKey(key) ? 1 : 0;
#endif
    }
}
