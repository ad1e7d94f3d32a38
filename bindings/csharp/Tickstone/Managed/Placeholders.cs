#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.CodeGen;
using Tickstone.Interop;

// The native library resolves placeholders only in values that it holds. So for each one in a staged object, a buffer
// adds and at once removes a small native value that names it, and the event of that adding carries the answer.
namespace Tickstone
{
    internal struct Resolution : IValueComponent
    {
        /// <summary>The placeholder when it is recorded, and its entity when it has been played.</summary>
        public Entity Target;
        public uint Placeholder;
        public uint Component;
        public int Ticket;

        readonly ComponentType IEcsComponent.Describe()
        {
            var type = new ValueComponentBuilder<Resolution>("Tickstone.Resolution", Storage.Sparse);
            type.Add(new ValueField(nameof(Target), FieldType.Entity, 0));
            return type.Build();
        }
    }

    /// <summary>Asks, in one command buffer, about the placeholders in its staged values.</summary>
    internal sealed class PlaceholderRecorder
    {
        private readonly Commands commands;
        private readonly Func<Entity, Entity> visit;
        private Resolution question;
        private Entity holder;

        public PlaceholderRecorder(Commands commands) => (this.commands, visit) = (commands, Ask);

        public void Record<T>(ObjectShape<T> shape, T value, Entity entity, Ticket ticket)
        {
            (holder, question.Component, question.Ticket) = (entity, ticket.Pool.Store.Id, ticket.Number);
            shape.MapEntities(ref value, visit);
        }

        private Entity Ask(Entity reference)
        {
            if (reference.IsPlaceholder)
            {
                (question.Target, question.Placeholder) = (reference, reference.Index);
                commands.Add(holder, in question);
                commands.Remove<Resolution>(holder);
            }

            return reference;
        }
    }

    /// <summary>Puts the answers into the staged values.</summary>
    internal sealed unsafe class PlaceholderResolver
    {
        private readonly Dictionary<ulong, ulong> answers = new Dictionary<ulong, ulong>();
        private readonly Func<Entity, Entity> resolve;

        public PlaceholderResolver() => resolve = entity => answers.TryGetValue(entity.Bits, out ulong bits) ? Entity.FromBits(bits) : entity;

        /// <summary>Each answer is an addition and a removal, and those for one value come together.</summary>
        public void Apply(World world, TksEvents events)
        {
            var all = new ReadOnlySpan<Resolution>(events.values, checked((int)events.count));
            for (int index = 0; index < all.Length; index++)
            {
                Resolution answer = all[index];
                answers[answer.Placeholder] = answer.Target.Bits;
                if (index + 1 == all.Length || all[index + 1].Ticket != answer.Ticket || all[index + 1].Component != answer.Component)
                {
                    try
                    {
                        world.StoreOf(answer.Component)!.Pool!.MapStaged(answer.Ticket, resolve);
                    }
                    catch (Exception fault)
                    {
                        // An accessor threw.
                        world.Faults.Add(this, fault);
                    }

                    answers.Clear();
                }
            }
        }
    }
}
