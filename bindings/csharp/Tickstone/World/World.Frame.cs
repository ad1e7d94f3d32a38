#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

// The frame. The native library runs until it needs C#, and is called again until it is done.
namespace Tickstone
{
    /// <summary>Does what a frame stopped for. The step's items last until it returns.</summary>
    internal delegate void StepHandler(TksStep step);

    public sealed unsafe partial class World
    {
        private const int FramesPerTrim = 64;

        private readonly Dictionary<uint, StepHandler> stepHandlers = new Dictionary<uint, StepHandler>();
        private uint frames;

        /// <summary>Raised before the first step of each frame.</summary>
        internal event Action? FrameStarting;

        /// <summary>Raised after the last step of each frame.</summary>
        internal event Action? FrameEnded;

        /// <summary>
        /// Runs a frame: as many fixed ticks as have come due, then <see cref="Phase.Update"/>. If a system throws, the frame
        /// goes on without the rest of that system's turn, and the exception is thrown from here at the end.
        /// </summary>
        /// <param name="elapsed">The seconds since the last frame.</param>
        public void Update(double elapsed) => RunFrame(elapsed, ticks: null);

        /// <summary>Runs a frame of exactly this many fixed ticks, like <see cref="Update"/>.</summary>
        public void Tick(int count = 1) =>
            RunFrame(0, count >= 0 ? count : throw new TickstoneException(ErrorKind.InvalidArgument, $"A frame cannot run {count} ticks."));

        /// <summary>Makes frames stop for a kind of step, or with null no longer.</summary>
        internal void HandleSteps(uint kind, StepHandler? handler)
        {
            Errors.Check(Native.tks_want_steps(Handle, kind, handler == null ? (byte)0 : (byte)1));
            stepHandlers.Remove(kind);
            if (handler != null)
            {
                stepHandlers.Add(kind, handler);
            }
        }

        private void RunFrame(double elapsed, int? ticks)
        {
            Hold();
            try
            {
                Errors.Check(ticks is int count ? Native.tks_begin_ticks(handle, (uint)count) : Native.tks_begin_frame(handle, elapsed));
                Faults.Guard(nameof(FrameStarting), FrameStarting);
                while (RunStep())
                {
                }

                Faults.Guard(nameof(FrameEnded), FrameEnded);
                if (++frames % FramesPerTrim == 0)
                {
                    TrimManaged(now: false);
                }
            }
            finally
            {
                Release();
            }
        }

        /// <summary>Returns whether the frame goes on. It does after a failure too, since a frame left half run would block the next.</summary>
        private bool RunStep()
        {
            TksStep step = default;
            try
            {
                CloseAllQueries();
                Settle(Native.tks_next_step(handle, &step));
                if (step.kind == Native.TKS_STEP_SYSTEMS)
                {
                    RunSystems(step);
                }
                else if (stepHandlers.TryGetValue(step.kind, out StepHandler? handler))
                {
                    handler(step);
                }

                return step.kind != Native.TKS_STEP_DONE;
            }
            catch (Exception fault)
            {
                Faults.Add(stepHandlers.GetValueOrDefault(step.kind) ?? (object)this, fault);
                byte isInFrame = 0;
                return Native.tks_is_in_frame(handle, &isInFrame) == Native.TKS_OK && isInFrame != 0;
            }
        }
    }
}
