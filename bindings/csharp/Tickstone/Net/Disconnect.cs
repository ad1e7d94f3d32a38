#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Why a connection ended or never began.</summary>
    public enum DisconnectKind
    {
        /// <summary>The client chose to leave.</summary>
        Left = (int)Native.TKS_DISCONNECT_LEFT,

        /// <summary>The game removed the client.</summary>
        Kicked = (int)Native.TKS_DISCONNECT_KICKED,

        /// <summary>The server shut down.</summary>
        ServerClosed = (int)Native.TKS_DISCONNECT_SERVER_CLOSED,

        /// <summary>The other side was silent for too long.</summary>
        TimedOut = (int)Native.TKS_DISCONNECT_TIMED_OUT,

        /// <summary>No server answered.</summary>
        Unreachable = (int)Native.TKS_DISCONNECT_UNREACHABLE,

        /// <summary>The game did not approve the client.</summary>
        Refused = (int)Native.TKS_DISCONNECT_REFUSED,

        /// <summary>The two sides describe their networked types differently.</summary>
        SchemaMismatch = (int)Native.TKS_DISCONNECT_SCHEMA_MISMATCH,

        /// <summary>The two sides run different versions of the game or of the protocol.</summary>
        VersionMismatch = (int)Native.TKS_DISCONNECT_VERSION_MISMATCH,

        /// <summary>The server has no free place.</summary>
        ServerFull = (int)Native.TKS_DISCONNECT_SERVER_FULL,

        /// <summary>The connect token is missing, expired, used, or for another server.</summary>
        InvalidToken = (int)Native.TKS_DISCONNECT_INVALID_TOKEN,

        /// <summary>Someone else has this client id.</summary>
        IdInUse = (int)Native.TKS_DISCONNECT_ID_IN_USE,

        /// <summary>The same client connected again.</summary>
        Replaced = (int)Native.TKS_DISCONNECT_REPLACED,

        /// <summary>The client sent far more than its limit.</summary>
        Flooding = (int)Native.TKS_DISCONNECT_FLOODING,

        /// <summary>The other side kept sending, but acknowledged too little.</summary>
        Unresponsive = (int)Native.TKS_DISCONNECT_UNRESPONSIVE,

        /// <summary>The other side sent something that the protocol does not allow.</summary>
        ProtocolViolation = (int)Native.TKS_DISCONNECT_PROTOCOL_VIOLATION,

        /// <summary>The two sides have different assets.</summary>
        AssetMismatch = (int)Native.TKS_DISCONNECT_ASSET_MISMATCH,
    }

    /// <summary>The end of a connection: a kind for programs, and an explanation for people.</summary>
    public sealed class Disconnect
    {
        internal Disconnect(in TksNetEvent happened) => (Kind, Message) = ((DisconnectKind)happened.reason, NativeArena.Read(happened.text));

        /// <summary>What happened.</summary>
        public DisconnectKind Kind { get; }

        /// <summary>The details, or the text that the other side gave. It may be empty.</summary>
        public string Message { get; }

        /// <summary>The kind and the message.</summary>
        public override string ToString() => Message.Length == 0 ? $"{Kind}" : $"{Kind}: {Message}";
    }
}
