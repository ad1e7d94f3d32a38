#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed unsafe partial class WorldAbilities
    {
        private const uint Hits = 1;
        private const uint AllEvents = (2u << (int)AbilityEventKind.Action) - 2;

        /// <summary>Clips and actions of the game's own run even if nobody listens.</summary>
        private const uint OwnKinds = AllEvents & (uint.MaxValue << (int)AbilityEventKind.ClipStarted);

        private readonly World world;
        private readonly Dictionary<uint, string> names = new Dictionary<uint, string>();
        private HitJudge? judges;
        private AbilityListener? listeners;
        private bool isResolving;

        internal WorldAbilities(World world)
        {
            this.world = world;
            world.HandleSteps(Native.TKS_STEP_ABILITIES, _ =>
            {
                world.CloseAllQueries();
                Drain();
            });
            Listen(null, null);
        }

        /// <summary>Raised for each hit before it lands. A predicting client needs the same judges as its server.</summary>
        public event HitJudge Judging
        {
            add => Listen(judges + value, listeners);
            remove => Listen(judges - value, listeners);
        }

        /// <summary>Raised for each event. On a client, all but cues are of the entities that it predicts, and come again when a tick is rerun.</summary>
        public event AbilityListener Happened
        {
            add => Listen(judges, listeners + value);
            remove => Listen(judges, listeners - value);
        }

        /// <summary>Carries out all that is queued, and all that follows from it, without waiting for the end of a tick. Not inside a query.</summary>
        public void Resolve()
        {
            world.Hold();
            try
            {
                Drain();
            }
            finally
            {
                world.Release();
            }
        }

        /// <summary>The text of a name that the world's assets have, or that a signal was raised with. It is empty for any other.</summary>
        public string NameOf(NameKey key)
        {
            if (!names.TryGetValue(key.Bits, out string? name))
            {
                TksText text;
                Errors.Check(Native.tks_name_text(world.Handle, key.Bits, &text));
                name = NativeArena.Read(text);
                if (name.Length > 0)
                {
                    names.Add(key.Bits, name);
                }
            }

            return name;
        }

        private void Listen(HitJudge? newJudges, AbilityListener? newListeners)
        {
            (judges, listeners) = (newJudges, newListeners);
            if (!world.IsDisposed)
            {
                Errors.Check(Native.tks_abilities_listen(world.Handle, (judges == null ? 0 : Hits) | (listeners == null ? OwnKinds : AllEvents)));
            }
        }

        private void Drain()
        {
            if (isResolving)
            {
                throw new TickstoneException(ErrorKind.InvalidState, "A handler cannot resolve abilities. What it queues is resolved after it.");
            }

            isResolving = true;
            try
            {
                while (HandleNext())
                {
                    world.CloseAllQueries();
                }
            }
            finally
            {
                isResolving = false;
            }
        }

        private bool HandleNext()
        {
            uint found;
            EffectHit hit = default;
            AbilityEvent happened = default;
            Errors.Check(Native.tks_abilities_next(world.Handle, &found, (TksEffectHit*)&hit, (TksAbilityEvent*)&happened));
            try
            {
                if (found == Native.TKS_NEXT_HIT)
                {
                    judges?.Invoke(ref hit);
                    Errors.Check(Native.tks_abilities_judge(world.Handle, (TksEffectHit*)&hit));
                }
                else if (found == Native.TKS_NEXT_EVENT)
                {
                    Tell(happened);
                }
            }
            catch (Exception fault)
            {
                world.Faults.Add(this, fault);
            }

            return found != Native.TKS_NEXT_NONE;
        }

        private void Tell(in AbilityEvent happened)
        {
            if (happened.Kind == AbilityEventKind.Action && world.Assets.TryGet(happened.Asset, out TriggerAction? action))
            {
                action.Run(world, happened);
            }
            else if (happened.Kind >= AbilityEventKind.ClipStarted && world.Assets.TryGet(happened.Asset, out Clip? clip))
            {
                clip.Play(world, happened);
            }

            listeners?.Invoke(happened);
        }
    }
}
