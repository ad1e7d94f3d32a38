#nullable enable
using System;
using Tickstone.Interop;

// The native library registers these in every world, and their fields here must match its own.
namespace Tickstone
{
    /// <summary>
    /// The client that owns an entity. Set it on the server; it is replicated with every entity. An owner sees its entity at any
    /// distance, gives it its input, gets its owner-only members, and predicts it.
    /// </summary>
    [Networkable, Serializable]
    public partial struct Owner
    {
        /// <summary>The client's id. Zero is nobody.</summary>
        [Networked]
        public ulong Client;

        /// <summary>Names the client.</summary>
        public Owner(ulong client) => Client = client;
    }

    /// <summary>The level that an entity belongs to. A client gets the entity only once it has loaded that level.</summary>
    [Networkable, Serializable]
    public partial struct InLevel
    {
        /// <summary>The id of the level, which follows from its name.</summary>
        [Networked]
        public ulong Level;

        /// <summary>The stable id of an object that was placed in the level. Zero for one that was spawned later.</summary>
        [Networked]
        public ulong Object;

        /// <summary>Names the level, and for a placed object gives its id.</summary>
        public unsafe InLevel(string level, ulong placedObject = 0)
        {
            using var arena = new NativeArena();
            TksText name = arena.Text(level);
            ulong id;
            Errors.Check(Native.tks_level_id(name.data, name.length, &id));
            (Level, Object) = (id, placedObject);
        }
    }

    /// <summary>Tells a jump from a move: when the count changes, the entity is shown at its new pose at once. See <see cref="World.Teleport"/>.</summary>
    [Networkable, Serializable]
    public partial struct Teleport
    {
        /// <summary>Add one for each jump.</summary>
        [Networked]
        public uint Count;
    }

    /// <summary>Lets the entity's owner see what is near its position, on a server that has a view distance.</summary>
    [Component, Serializable]
    public partial struct Viewer
    {
        /// <summary>How far it sees. Zero means the server's view distance.</summary>
        public float Radius;

        /// <summary>Gives it a radius of its own.</summary>
        public Viewer(float radius) => Radius = radius;
    }

    /// <summary>On a client, marks an entity that comes from the server and is not predicted.</summary>
    [Component, Serializable]
    public partial struct Remote
    {
    }

    /// <summary>
    /// Where to draw an entity in this frame. It is set before <see cref="Phase.Update"/>, wherever there is a player. Replicated
    /// entities that have a position get one by themselves, and others may be given one.
    /// </summary>
    [Component, Serializable]
    public partial struct DisplayPose
    {
        /// <summary>The point, in world space.</summary>
        public Vec3 Position;

        /// <summary>The rotation, in world space.</summary>
        public Quat Rotation;

        /// <summary>At the origin, and not turned.</summary>
        public static DisplayPose Default => new DisplayPose { Rotation = Quat.Identity };
    }
}
