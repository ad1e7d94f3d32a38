#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.LowLevel;

namespace Tickstone.Engine
{
    /// <summary>Ticks the runners from Unity's player loop: after every script's Update, and before animation and LateUpdate.</summary>
    public static class TickstoneLoop
    {
        private static readonly List<TickstoneRunner> Enabled = new List<TickstoneRunner>();
        private static readonly List<TickstoneRunner> Ticking = new List<TickstoneRunner>();

        /// <summary>The runners that are enabled.</summary>
        public static IReadOnlyList<TickstoneRunner> Runners => Enabled;

        /// <summary>
        /// Stops every runner, disposes of every world and leaves the player loop. It happens by itself on quitting, on leaving Play mode
        /// and before scripts reload, since Unity never unloads a native library.
        /// </summary>
        public static void Shutdown()
        {
            foreach (TickstoneRunner runner in Enabled.ToArray())
            {
                runner.StopGame();
            }

            Enabled.Clear();
            PlayerLoop.SetPlayerLoop(Edit(PlayerLoop.GetCurrentPlayerLoop(), isWanted: false));
            ForwardLog();
            Guard(TickstoneRuntime.Shutdown, null);
        }

        internal static void Add(TickstoneRunner runner)
        {
            Enabled.Remove(runner);
            Enabled.Add(runner);
            PlayerLoop.SetPlayerLoop(Edit(PlayerLoop.GetCurrentPlayerLoop(), isWanted: true));
        }

        internal static void Remove(TickstoneRunner runner) => Enabled.Remove(runner);

        internal static void Guard(Action action, UnityEngine.Object? context)
        {
            try
            {
                action();
            }
            catch (Exception fault)
            {
                Debug.LogException(fault, context);
            }
        }

        // With domain reloading off, statics and subscriptions outlive Play mode, so this must bear running again.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        private static void Begin()
        {
            Enabled.Clear();
            Application.quitting -= Shutdown;
            Application.quitting += Shutdown;
            PlayerLoop.SetPlayerLoop(Edit(PlayerLoop.GetCurrentPlayerLoop(), isWanted: true));
        }

        private static PlayerLoopSystem Edit(PlayerLoopSystem loop, bool isWanted)
        {
            IEnumerable<PlayerLoopSystem> steps = (loop.subSystemList ?? Array.Empty<PlayerLoopSystem>())
                .Where(step => step.type != typeof(TickstoneLoop))
                .Select(step => step.subSystemList == null ? step : Edit(step, isWanted));
            bool belongsHere = isWanted && loop.type == typeof(UnityEngine.PlayerLoop.Update);
            loop.subSystemList = (belongsHere ? steps.Append(new PlayerLoopSystem { type = typeof(TickstoneLoop), updateDelegate = Tick }) : steps).ToArray();
            return loop;
        }

        private static void Tick()
        {
            // A runner's handlers may enable and disable runners.
            Ticking.Clear();
            for (int index = 0; index < Enabled.Count; index++)
            {
                Ticking.Add(Enabled[index]);
            }

            foreach (TickstoneRunner runner in Ticking)
            {
                if (Enabled.Contains(runner))
                {
                    runner.Tick();
                }
            }

            ForwardLog();
        }

        private static void ForwardLog()
        {
            while (TickstoneRuntime.TryTakeLog(out string message, out bool isError))
            {
                Debug.unityLogger.Log(isError ? LogType.Error : LogType.Warning, "Tickstone", message);
            }
        }
    }
}
