#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Who receives an RPC.</summary>
    public enum RpcTarget
    {
        /// <summary>The server.</summary>
        Server = (int)Native.TKS_RPC_TO_SERVER,

        /// <summary>The owner of the entity that the call is tied to.</summary>
        Owner = (int)Native.TKS_RPC_TO_OWNER,

        /// <summary>The client that <see cref="World.SendTo"/> names.</summary>
        Client = (int)Native.TKS_RPC_TO_CLIENT,

        /// <summary>The server and every client. A call that is tied to an entity skips the clients that do not see it.</summary>
        Everyone = (int)Native.TKS_RPC_TO_EVERYONE,
    }

    /// <summary>Which clients may send an RPC. The server always may.</summary>
    public enum RpcSenders
    {
        /// <summary><see cref="Owner"/> for an RPC to the server, and otherwise <see cref="Server"/>.</summary>
        Default = 0,

        /// <summary>None.</summary>
        Server = (int)Native.TKS_RPC_FROM_SERVER,

        /// <summary>Any client, but one may tie a call only to an entity that it owns.</summary>
        Owner = (int)Native.TKS_RPC_FROM_OWNER,

        /// <summary>Any client, tied to any entity that it sees.</summary>
        Anyone = (int)Native.TKS_RPC_FROM_ANYONE,
    }

    /// <summary>
    /// Makes a partial class the name of a kind of replicated entity, and lists the components that such an entity may send.
    /// It is a tag: add it to an entity on the server. As a struct it makes no garbage.
    /// </summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
    public sealed class ReplicatorAttribute : Attribute
    {
        /// <summary>Lists the <see cref="NetworkableAttribute">[Networkable]</see> components.</summary>
        public ReplicatorAttribute(params Type[] components) => Components = components;

        /// <summary>The components that are sent while the entity has them.</summary>
        public Type[] Components { get; }

        /// <summary>How many entities to make room for at first. The room grows.</summary>
        public int Capacity { get; set; }

        /// <summary>The name that peers match it by. The default is the type's full name.</summary>
        public string? Name { get; set; }

        /// <summary>Whether owners predict its entities. If it is not given, they do in a world that has any predicted system.</summary>
        public bool Predicted { get; set; }

        /// <summary>Whether its entities are sent at any distance.</summary>
        public bool AlwaysRelevant { get; set; }

        /// <summary>How fast its entities gain priority while a budget holds them back, from 1 to 255.</summary>
        public int Priority { get; set; } = 1;
    }

    /// <summary>Has one replicator send one of its components differently from how the component says.</summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct, AllowMultiple = true, Inherited = false)]
    public sealed class ReplicatorOverrideAttribute : Attribute
    {
        /// <summary>Names the component, and one of its networked members or else all that the setting can apply to.</summary>
        public ReplicatorOverrideAttribute(Type component, string? member = null) => (Component, Member) = (component, member);

        /// <summary>The component.</summary>
        public Type Component { get; }

        /// <summary>The member, or null for all.</summary>
        public string? Member { get; }

        /// <summary>The steps per unit to send floats at. Zero sends them exactly.</summary>
        public int Accuracy { get; set; }

        /// <summary>Sends the member only to the entity's owner.</summary>
        public bool OwnerOnly { get; set; }

        /// <summary>Leaves the member out.</summary>
        public bool Omit { get; set; }

        /// <summary>
        /// Sends the whole component as this many words, through the replicator's own <c>static void Write(in T value, ref WordWriter writer)</c>
        /// and <c>static void Read(ref T value, ref WordReader reader)</c>. It is then neither predicted nor interpolated,
        /// and if any of its members is for the owner only, all of it is.
        /// </summary>
        public int Words { get; set; }
    }

    /// <summary>Replicates a <see cref="NetworkedAttribute">[Networked]</see> member only to the entity's owner. Others read zero.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class OwnerOnlyAttribute : Attribute
    {
    }

    /// <summary>
    /// Makes a partial struct a message, whose members are its arguments. Send it with <see cref="World.Send"/>. Receive it in a method
    /// of its own named <c>OnReceived</c>, or with <see cref="World.OnReceived"/>.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class RpcAttribute : Attribute
    {
        /// <summary>Says who receives it.</summary>
        public RpcAttribute(RpcTarget target) => Target = target;

        /// <summary>Who receives it.</summary>
        public RpcTarget Target { get; }

        /// <summary>Which clients may send it. The server passes on what a client sends to other clients.</summary>
        public RpcSenders Senders { get; set; }

        /// <summary>Makes each call arrive at most once and in any order, instead of exactly once and in order.</summary>
        public bool Unreliable { get; set; }

        /// <summary>The name that peers match it by. The default is the type's full name.</summary>
        public string? Name { get; set; }
    }

    /// <summary>
    /// Makes a partial struct a one-off effect, which every player who sees its entity receives once, as an RPC is received. A predicted
    /// system may raise it. If the server did not raise it too, its method <c>OnCancelled</c> is called.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class CueAttribute : Attribute
    {
        /// <summary>The name that peers match it by. The default is the type's full name.</summary>
        public string? Name { get; set; }
    }

    /// <summary>
    /// Makes a partial struct without references a player's input, which <see cref="World.SetInput"/> sets. Before each tick, every entity
    /// that has it and an <see cref="Owner"/> gets that player's value.
    /// </summary>
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class NetInputAttribute : ComponentAttribute
    {
    }

    /// <summary>Makes a member of an input count for exactly one tick each time that it is set to anything but zero, as a key press does.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class PulseAttribute : Attribute
    {
    }
}
