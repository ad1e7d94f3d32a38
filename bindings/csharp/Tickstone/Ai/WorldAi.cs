#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A world's brains: their keys, their traces, and the calls of the game's own nodes. Only traces make garbage.</summary>
    public sealed unsafe class WorldAi
    {
        private const int AnswersAtOnce = 256;

        private readonly World world;

        /// <summary>The last set that brains ran by before it was replaced, and its number. Aborts after a reload are of its actions.</summary>
        private (uint Number, AssetSet Assets) retired = (0, AssetSet.Empty);

        internal WorldAi(World world)
        {
            this.world = world;
            world.HandleSteps(Native.TKS_STEP_AI, AnswerAll);
        }

        /// <summary>Counts of what brains have done.</summary>
        public AiStats Stats
        {
            get
            {
                var stats = new TksAiStats { size = (uint)sizeof(TksAiStats) };
                Errors.Check(Native.tks_ai_stats(world.Handle, &stats));
                return *(AiStats*)&stats;
            }
        }

        /// <summary>The value of a key on an entity's blackboard. A mirror's is that of the last tick.</summary>
        public KeyValue Key(Entity entity, string name)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            KeyValue value;
            Errors.Check(Native.tks_ai_key_get(world.Handle, entity.Bits, text, NameKey.Encode(name, text), (TksKeyValue*)&value));
            return value;
        }

        /// <summary>
        /// Writes a key of a brain, of a squad, or of an entity that will get a brain. A brain that observes the key reacts
        /// after the systems of this tick, or between ticks in the next.
        /// </summary>
        public void SetKey(Entity entity, string name, KeyValue value)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_ai_key_set(world.Handle, entity.Bits, text, NameKey.Encode(name, text), (TksKeyValue*)&value));
        }

        /// <summary>Ends an action from outside its calls. Returns false if that <see cref="AiCall.Run"/> has ended or been aborted already.</summary>
        public bool Finish(Entity entity, ulong run, bool succeeded = true)
        {
            byte wasOpen;
            Errors.Check(Native.tks_ai_finish(world.Handle, entity.Bits, run, succeeded ? (byte)1 : (byte)0, &wasOpen));
            return wasOpen != 0;
        }

        /// <summary>What an entity's brain is doing, and why. Nothing has to be switched on.</summary>
        public AiTrace Trace(Entity entity) => ReadTrace(entity, 0);

        /// <summary>The same with every node of its tree and subtrees, running or not.</summary>
        public AiTrace Outline(Entity entity) => ReadTrace(entity, Native.TKS_AI_OUTLINE);

        /// <summary>Of several sets that are replaced between two ticks, brains have run only by the first.</summary>
        internal void Retire(AssetSet outgoing)
        {
            uint number = Stats.AssetSet;
            if (number != retired.Number)
            {
                retired = (number, outgoing);
            }
        }

        private AiTrace ReadTrace(Entity entity, uint flags)
        {
            TksAiTrace trace;
            Errors.Check(Native.tks_ai_trace(world.Handle, entity.Bits, flags, &trace));
            return new AiTrace(trace);
        }

        private void AnswerAll(TksStep step)
        {
            TksAiAnswer* answers = stackalloc TksAiAnswer[AnswersAtOnce];
            for (int first = 0; first < (int)step.count; first += AnswersAtOnce)
            {
                int count = Math.Min(AnswersAtOnce, (int)step.count - first);
                for (int index = 0; index < count; index++)
                {
                    answers[index] = Answer(((AiCall*)step.items)[first + index]);
                }

                Errors.Check(Native.tks_ai_answer(world.Handle, (nuint)first, answers, (nuint)count));
            }
        }

        private TksAiAnswer Answer(in AiCall call)
        {
            AssetSet assets = call.AssetSet == retired.Number ? retired.Assets : world.Assets;
            if (!assets.TryGet(call.Object, out object? subject) || (call.Kind != Native.TKS_AI_CALL_ABORT && !world.IsAlive(call.Entity)))
            {
                return default;
            }

            try
            {
                return Call(subject, call);
            }
            catch (Exception fault)
            {
                world.Faults.Add(subject.GetType(), fault);
                return default;
            }
            finally
            {
                world.CloseAllQueries();
            }
        }

        private TksAiAnswer Call(object subject, in AiCall call)
        {
            switch (call.Kind)
            {
                case Native.TKS_AI_CALL_CONDITION:
                    return new TksAiAnswer { kind = Native.TKS_AI_VALUE, value = ((AiCondition)subject).Holds(world, call) ? 1 : 0 };
                case Native.TKS_AI_CALL_INPUT:
                    return new TksAiAnswer { kind = Native.TKS_AI_VALUE, value = ((AiInput)subject).Measure(world, call) };
                case Native.TKS_AI_CALL_ABORT:
                    ((AiNode)subject).Abort(world, call);
                    return default;
                default:
                    AiStatus status = call.Kind == Native.TKS_AI_CALL_START ? ((AiNode)subject).Start(world, call) : ((AiNode)subject).Update(world, call);
                    return status is >= AiStatus.Success and <= AiStatus.Waiting ? new TksAiAnswer { kind = (uint)status }
                        : throw new TickstoneException(ErrorKind.InvalidArgument, $"'{subject.GetType().Name}' returned {status}, which is no AiStatus.");
            }
        }
    }
}
