#nullable enable
using System;
using System.Collections.Generic;
using System.ComponentModel;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>How a request ended. Only after <see cref="Done"/> and <see cref="Unknown"/> can anything have changed.</summary>
    public enum ReplyStatus
    {
        /// <summary>It was applied, and is durable.</summary>
        Done = (int)Native.TKS_REPLY_DONE,

        /// <summary>Its system threw an exception.</summary>
        Failed = (int)Native.TKS_REPLY_FAILED,

        /// <summary>A required component does not exist.</summary>
        Missing = (int)Native.TKS_REPLY_MISSING,

        /// <summary>Its deadline passed before it could run.</summary>
        Expired = (int)Native.TKS_REPLY_EXPIRED,

        /// <summary>A component could not be loaded, or the change could not be stored.</summary>
        Unavailable = (int)Native.TKS_REPLY_UNAVAILABLE,

        /// <summary>The store failed in the middle of the commit. Retry with the same id.</summary>
        Unknown = (int)Native.TKS_REPLY_UNKNOWN,

        /// <summary>The component of a write no longer has the version that was given.</summary>
        Changed = (int)Native.TKS_REPLY_CHANGED,

        /// <summary>A key, an id or a value is not allowed, or the id belongs to another request.</summary>
        Invalid = (int)Native.TKS_REPLY_INVALID,

        /// <summary>The service was disposed of first.</summary>
        Closed = (int)Native.TKS_REPLY_CLOSED,

        /// <summary>A queue was full. Try again later.</summary>
        Busy = -1,
    }

    /// <summary>A request. The generator implements it for a <see cref="ServiceSystemAttribute">[ServiceSystem]</see>.</summary>
    /// <typeparam name="TReply">What its system returns.</typeparam>
    public interface IServiceSystem<TReply>
    {
        /// <summary>Calls the system's own <c>Run</c>.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        TReply Run(ServiceJob job);
    }

    /// <summary>The reply of a system that returns nothing.</summary>
    public readonly struct NoReply
    {
    }

    /// <summary>One component of one key.</summary>
    public readonly struct KeyedComponent
    {
        internal KeyedComponent(ServiceKey key, ComponentType type) => (Key, Type) = (key, type);

        /// <summary>The key.</summary>
        public ServiceKey Key { get; }

        /// <summary>The component.</summary>
        public ComponentType Type { get; }

        /// <summary>Such as "Bag of ada".</summary>
        public override string ToString() => $"{Type.Type.Name} of {Key}";
    }

    /// <summary>The end of a request.</summary>
    public abstract class ServiceReply
    {
        private protected ServiceReply()
        {
        }

        /// <summary>How it ended.</summary>
        public ReplyStatus Status { get; internal set; }

        /// <summary>Why it is not done.</summary>
        public string Message { get; internal set; } = "";

        /// <summary>For <see cref="ReplyStatus.Failed"/>, what the system threw.</summary>
        public Exception? Fault { get; internal set; }

        /// <summary>For <see cref="ReplyStatus.Missing"/>, the component.</summary>
        public KeyedComponent? Missing { get; internal set; }

        /// <summary>The request's components that were not in memory.</summary>
        public IReadOnlyList<KeyedComponent> Loaded { get; internal set; } = Array.Empty<KeyedComponent>();

        /// <summary>Whether an earlier request with its id was applied, and this is the reply to that.</summary>
        public bool IsRepeat { get; internal set; }
    }

    /// <summary>The end of a request, with what its system returned.</summary>
    /// <typeparam name="T">What the system returns.</typeparam>
    public sealed class ServiceReply<T> : ServiceReply
    {
        private T value = default!;

        internal ServiceReply()
        {
        }

        /// <summary>What the system returned. Throws a <see cref="ServiceException"/> unless the request is done.</summary>
        public T Value
        {
            get => Status == ReplyStatus.Done ? value : throw new ServiceException(this);
            internal set => this.value = value;
        }
    }

    /// <summary>A request that is not done. The inner exception is what its system threw, if anything.</summary>
    public sealed class ServiceException : TickstoneException
    {
        internal ServiceException(ServiceReply reply)
            : base(KindOf(reply.Status), reply.Message, reply.Fault) => Reply = reply;

        /// <summary>How the request ended.</summary>
        public ReplyStatus Status => Reply.Status;

        /// <summary>All that is known of the request's end.</summary>
        public ServiceReply Reply { get; }

        private static ErrorKind KindOf(ReplyStatus status) => status switch
        {
            ReplyStatus.Missing => ErrorKind.NotFound,
            ReplyStatus.Busy or ReplyStatus.Expired => ErrorKind.Busy,
            ReplyStatus.Unavailable or ReplyStatus.Unknown => ErrorKind.Io,
            ReplyStatus.Invalid => ErrorKind.InvalidArgument,
            _ => ErrorKind.InvalidState,
        };
    }
}
