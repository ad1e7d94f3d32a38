#nullable enable
using System;
using System.Globalization;

namespace Tickstone
{
    /// <summary>The name of an entity of a <see cref="Service"/>: an integer, or 1 to 256 bytes of text. An integer is the same key as its digits.</summary>
    public readonly struct ServiceKey : IEquatable<ServiceKey>
    {
        private readonly string? text;

        private ServiceKey(string text) => this.text = text;

        /// <summary>The key with this text.</summary>
        public static implicit operator ServiceKey(string text) => new ServiceKey(text);

        /// <summary>The key with this number.</summary>
        public static implicit operator ServiceKey(int number) => (long)number;

        /// <summary>The key with this number.</summary>
        public static implicit operator ServiceKey(uint number) => (long)number;

        /// <summary>The key with this number.</summary>
        public static implicit operator ServiceKey(long number) => number.ToString(CultureInfo.InvariantCulture);

        /// <summary>The key with this number.</summary>
        public static implicit operator ServiceKey(ulong number) => number.ToString(CultureInfo.InvariantCulture);

        /// <summary>Whether they name one entity.</summary>
        public static bool operator ==(ServiceKey left, ServiceKey right) => left.Equals(right);

        /// <summary>Whether they name different entities.</summary>
        public static bool operator !=(ServiceKey left, ServiceKey right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(ServiceKey other) => ToString() == other.ToString();

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is ServiceKey other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => StringComparer.Ordinal.GetHashCode(ToString());

        /// <summary>The key as the database holds it.</summary>
        public override string ToString() => text ?? "";
    }
}
