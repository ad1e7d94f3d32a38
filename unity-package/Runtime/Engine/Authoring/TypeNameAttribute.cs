#nullable enable
using System;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Has the inspector offer the program's replicators and components for a string field.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class TypeNameAttribute : PropertyAttribute
    {
    }
}
