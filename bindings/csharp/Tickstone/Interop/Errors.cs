#nullable enable
using System;
using System.Runtime.CompilerServices;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Builds exceptions out of line, which keeps the hot paths that throw them small enough to inline.</summary>
    internal static unsafe class Errors
    {
        /// <summary>Throws if a native call failed.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Check(int status)
        {
            if (status != Native.TKS_OK)
            {
                throw FromStatus(status);
            }
        }

        /// <summary>The exception for the native call that has just failed on this thread.</summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static TickstoneException FromStatus(int status)
        {
            TksText text;
            text.data = Native.tks_last_error(&text.length);
            string message = NativeArena.Read(text);
            return new TickstoneException((ErrorKind)status, message.Length == 0 ? $"{(ErrorKind)status}." : $"{char.ToUpperInvariant(message[0])}{message.Substring(1)}{(message.EndsWith('?') ? "" : ".")}");
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static Exception Index(int index, int count) =>
            new ArgumentOutOfRangeException(nameof(index), index, $"There are {count} elements.");

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static Exception QueryEnded() =>
            new TickstoneException(ErrorKind.InvalidState, "The query has ended, and its batches with it. Use them only inside the loop, or before disposing of the open query.");

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static byte* ThrowNoValue(Type component) =>
            throw new TickstoneException(ErrorKind.NotFound, $"There is no '{component.Name}' here. It is optional, so test for it first.");

        public static Exception DeadEntity(Entity entity) => new TickstoneException(
            ErrorKind.DeadEntity,
            entity.IsNull ? "The entity is null."
            : entity.IsPlaceholder ? $"The entity is {entity}, which means something only to the commands that returned it. Play gives the real entities."
            : $"Entity {entity} was destroyed, or is not of this world. Test it with IsAlive, Has or TryGet first.");
    }
}
