#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>What a <see cref="PhysicsEvent"/> tells.</summary>
    public enum PhysicsEventKind : uint
    {
        /// <summary>Two solid colliders, of which at least one is dynamic, began to touch.</summary>
        ContactEnter = Native.TKS_CONTACT_ENTER,

        /// <summary>They ceased to, or one is gone.</summary>
        ContactExit = Native.TKS_CONTACT_EXIT,

        /// <summary>A collider entered a trigger. At least one of them belongs to a character, or a body that can move.</summary>
        TriggerEnter = Native.TKS_TRIGGER_ENTER,

        /// <summary>It left, or one is gone.</summary>
        TriggerExit = Native.TKS_TRIGGER_EXIT,
    }

    /// <summary>Two colliders began or ceased to touch.</summary>
    public readonly struct PhysicsEvent
    {
        /// <summary>The trigger, or else the lower entity. Either may have been destroyed.</summary>
        public Entity First { get; }

        /// <summary>The other collider.</summary>
        public Entity Second { get; }

        /// <summary>What happened.</summary>
        public PhysicsEventKind Kind { get; }

        /// <summary>Where a contact began. This and the rest are zero for other kinds.</summary>
        public Vec3 Point { get; }

        /// <summary>The direction from the first to the second there.</summary>
        public Vec3 Normal { get; }

        /// <summary>How fast they were closing along it.</summary>
        public float Speed { get; }
    }
}
