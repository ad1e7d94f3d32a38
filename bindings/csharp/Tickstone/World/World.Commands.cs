#nullable enable
using System.Collections.Generic;
using Tickstone.Interop;

// Playing commands. Calls that take values of any kind record them too, in a buffer of the world's own.
namespace Tickstone
{
    public sealed unsafe partial class World
    {
        private const int MostRecordedValues = 8;

        /// <summary>Why the last command was dropped that named a living entity, or empty.</summary>
        public string LastCommandFailure
        {
            get
            {
                TksText reason;
                Errors.Check(Native.tks_last_command_failure(Handle, &reason));
                return NativeArena.Read(reason);
            }
        }

        /// <summary>Makes an empty command buffer for this world.</summary>
        public Commands CreateCommands() => IsDisposed ? throw Unusable() : new Commands(this);

        /// <summary>Plays and empties a buffer. Inside a query, its commands wait for the query to end.</summary>
        /// <param name="commands">The buffer.</param>
        /// <param name="spawned">A list to fill with the entities that it spawned, in order. Inside a query there are none yet.</param>
        public void Play(Commands commands, List<Entity>? spawned = null)
        {
            if (commands.World != this)
            {
                throw new TickstoneException(ErrorKind.InvalidArgument, "The commands were recorded for another world. Make a buffer with this world's CreateCommands.");
            }

            TksSpawned made;
            Errors.Check(Native.tks_play_stream(Handle, commands.Start, (nuint)commands.Length, &made));
            commands.HandOver(pools.Played);
            if (spawned != null)
            {
                Replace(spawned, made.entities, made.count);
            }

            Settle(Native.TKS_OK);
        }

        /// <summary>The world's own buffer, empty.</summary>
        internal Commands Scratch()
        {
            EnsureExclusive();
            scratch.Clear();
            return scratch;
        }

        /// <summary>Replaces an entity's managed value with the one in the world's own buffer.</summary>
        internal void AddRecorded(Entity entity)
        {
            TksValue value;
            GatherRecorded(&value);
            int status = Native.tks_remove(handle, entity.Bits, value.component);
            SettleRecorded(status != Native.TKS_OK ? status : Native.tks_add_all(handle, entity.Bits, &value, 1));
        }

        /// <summary>Spawns the entity that the world's own buffer describes. Unlike playing it, this throws if it cannot be done.</summary>
        private Entity SpawnRecorded(Entity _)
        {
            TksValue* values = stackalloc TksValue[MostRecordedValues];
            ulong entity;
            SettleRecorded(Native.tks_spawn(handle, values, GatherRecorded(values), &entity));
            return Entity.FromBits(entity);
        }

        private nuint GatherRecorded(TksValue* values)
        {
            nuint count = 0;
            for (byte* next = scratch.Start, end = next + scratch.Length; next < end;)
            {
                var header = (CommandHeader*)next;
                if (header->Operation == Operation.Add)
                {
                    values[count++] = new TksValue { component = header->Component, data = next + CommandHeader.Size, size = header->PayloadSize };
                }

                next += CommandHeader.SizeWith((int)header->PayloadSize);
            }

            return count;
        }

        private void SettleRecorded(int status)
        {
            if (status == Native.TKS_OK)
            {
                scratch.HandOver(pools.Played);
            }
            else
            {
                scratch.Clear();
            }

            Settle(status);
        }
    }
}
