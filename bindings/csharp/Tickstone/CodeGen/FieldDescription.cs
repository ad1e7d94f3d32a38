#nullable enable
using System;

namespace Tickstone.CodeGen
{
    /// <summary>A member's name, and what its attributes say.</summary>
    public abstract class FieldDescription
    {
        private protected FieldDescription(string name) => Name = name;

        /// <summary>The name that saves and peers match it by.</summary>
        public string Name { get; }

        /// <summary>Whether it is replicated.</summary>
        public bool Networked { get; set; }

        /// <summary>Whether only the entity's owner is sent it.</summary>
        public bool OwnerOnly { get; set; }

        /// <summary>Whether it is an input that counts for one tick.</summary>
        public bool Pulse { get; set; }

        /// <summary>Whether saves, hashes and replication leave it out.</summary>
        public bool Transient { get; set; }

        /// <summary>The steps per unit at which its floats are sent, or zero to send them exactly.</summary>
        public int Accuracy { get; set; }

        /// <summary>Its names in older saves.</summary>
        public string[] FormerNames { get; set; } = Array.Empty<string>();
    }

    /// <summary>A field of an unmanaged value.</summary>
    public sealed class ValueField : FieldDescription
    {
        /// <summary>Describes the field.</summary>
        public ValueField(string name, FieldType type, int offset)
            : base(name)
        {
            Type = type;
            Offset = offset;
        }

        internal FieldType Type { get; }

        internal int Offset { get; }
    }
}
