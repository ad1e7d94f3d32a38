#nullable enable
using System;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What comes with an RPC or a cue besides its members.</summary>
    public readonly struct RpcInfo
    {
        internal RpcInfo(in TksRpcCall call) => (Entity, Sender, Tick) = (Entity.FromBits(call.entity), call.sender, call.tick);

        /// <summary>The entity that it is tied to, which may be gone by now. Null if there is none, or if it never came here.</summary>
        public Entity Entity { get; }

        /// <summary>The client that sent it, or zero for the server. It cannot be forged.</summary>
        public ulong Sender { get; }

        /// <summary>The tick in which it was sent. From a client, that is its own claim.</summary>
        public ulong Tick { get; }
    }

    /// <summary>An RPC or a cue. Its native value is the mirror of its members.</summary>
    internal sealed unsafe class RpcType<T> : ComponentType<T>
        where T : IRpc
    {
        private readonly ObjectShape<T> shape;
        private readonly CallHook<T>? onReceived;
        private readonly CallHook<T>? onCancelled;

        public RpcType(string name, ObjectShape<T> shape, CallHook<T>? onReceived, CallHook<T>? onCancelled)
            : base(name, Storage.Table)
        {
            (this.shape, this.onReceived, this.onCancelled) = (shape, onReceived, onCancelled);
            (Fields, Size) = (shape.Mirror.Fields, shape.Mirror.Size);
        }

        public override void RecordAdd(Commands commands, Entity entity, in T value) =>
            throw new TickstoneException(ErrorKind.InvalidArgument, $"'{this}' is an RPC, which cannot be added to an entity. Use Send.");

        public void Write(in T value, Span<byte> native)
        {
            T copy = value;
            native.Clear();
            for (int index = 0; index < shape.Mirrored.Length; index++)
            {
                if (!shape.Mirrored[index].ToMirror(ref copy, native.Slice(Fields[index].Offset)))
                {
                    throw new TickstoneException(ErrorKind.LimitReached, $"'{this}' was not sent, because its {Fields[index].Name} is longer than its [Capacity], which for text counts bytes of UTF-8.");
                }
            }
        }

        internal override void RaiseCall(World world, in TksRpcCall call, Delegate? handlers)
        {
            T value = default!;
            var info = new RpcInfo(call);
            shape.FromMirror(ref value, new ReadOnlySpan<byte>(call.value, Size));
            ((call.flags & Native.TKS_CALL_CANCELLED) != 0 ? onCancelled : onReceived)?.Invoke(ref value, info.Entity, world, info);
            ((Action<T, RpcInfo>?)handlers)?.Invoke(value, info);
        }
    }
}
