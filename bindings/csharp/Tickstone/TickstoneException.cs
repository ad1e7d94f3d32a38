#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>The kind of a <see cref="TickstoneException"/>. The numbers are the status codes of the C ABI.</summary>
    public enum ErrorKind
    {
        /// <summary>An argument is out of range, not finite, or of the wrong kind.</summary>
        InvalidArgument = Native.TKS_ERROR_INVALID_ARGUMENT,

        /// <summary>A handle is stale, or belongs to something else.</summary>
        InvalidHandle = Native.TKS_ERROR_INVALID_HANDLE,

        /// <summary>The entity was destroyed or never existed.</summary>
        DeadEntity = Native.TKS_ERROR_DEAD_ENTITY,

        /// <summary>The entity lacks the component, or nothing has that name.</summary>
        NotFound = Native.TKS_ERROR_NOT_FOUND,

        /// <summary>The call is not allowed now.</summary>
        InvalidState = Native.TKS_ERROR_INVALID_STATE,

        /// <summary>The caller's span cannot hold the result.</summary>
        BufferTooSmall = Native.TKS_ERROR_BUFFER_TOO_SMALL,

        /// <summary>A documented limit would be passed.</summary>
        LimitReached = Native.TKS_ERROR_LIMIT_REACHED,

        /// <summary>A packet, a save or an asset file is damaged.</summary>
        Corrupt = Native.TKS_ERROR_CORRUPT,

        /// <summary>A peer, a save or the native library has another version or schema.</summary>
        Incompatible = Native.TKS_ERROR_INCOMPATIBLE,

        /// <summary>The operating system refused.</summary>
        Io = Native.TKS_ERROR_IO,

        /// <summary>Another thread is using the object.</summary>
        Busy = Native.TKS_ERROR_BUSY,

        /// <summary>The library met a fault of its own. The object can only be disposed of.</summary>
        Panicked = Native.TKS_ERROR_PANICKED,
    }

    /// <summary>A call that Tickstone refused. Unless the kind is <see cref="ErrorKind.Panicked"/>, the world is still usable.</summary>
    public class TickstoneException : Exception
    {
        /// <summary>Describes a refusal.</summary>
        public TickstoneException(ErrorKind kind, string message, Exception? cause = null)
            : base(message, cause) => Kind = kind;

        /// <summary>What went wrong.</summary>
        public ErrorKind Kind { get; }
    }
}
