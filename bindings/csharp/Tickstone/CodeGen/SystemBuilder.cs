#nullable enable
using System.Text;

namespace Tickstone.CodeGen
{
    /// <summary>Describes a system. The terms of its query are numbered in the order of their first mention.</summary>
    public sealed class SystemBuilder
    {
        private readonly SystemType type;

        /// <summary>Starts a description.</summary>
        public SystemBuilder(string name, Phase phase) => type = new SystemType(name, phase, (uint)Raw.Hash(Encoding.UTF8.GetBytes(name)));

        /// <inheritdoc cref="EcsSystemAttribute.Order"/>
        public int Order { get => type.Order; set => type.Order = value; }

        /// <inheritdoc cref="EcsSystemAttribute.Parallel"/>
        public bool Parallel { get => type.Parallel; set => type.Parallel = value; }

        /// <inheritdoc cref="EcsSystemAttribute.BatchRows"/>
        public int BatchRows { get => type.BatchRows; set => type.BatchRows = value; }

        /// <inheritdoc cref="EcsSystemAttribute.Predicted"/>
        public bool Predicted { get => type.Predicted; set => type.Predicted = value; }

        /// <inheritdoc cref="EcsSystemAttribute.RunsOn"/>
        public Peers RunsOn { get => type.RunsOn; set => type.RunsOn = value; }

        /// <summary>Whether it takes the World or a Query, and so may touch anything.</summary>
        public bool Exclusive { get => type.Exclusive; set => type.Exclusive = value; }

        /// <summary>Whether it takes Commands.</summary>
        public bool HasCommands { get => type.HasCommands; set => type.HasCommands = value; }

        /// <summary>Whether it has a Run method.</summary>
        public bool HasRun { get => type.HasRun; set => type.HasRun = value; }

        /// <summary>Whether it has an Each method.</summary>
        public bool HasEach { get => type.HasEach; set => type.HasEach = value; }

        /// <summary>Whether it has a Finish method.</summary>
        public bool HasFinish { get => type.HasFinish; set => type.HasFinish = value; }

        /// <inheritdoc cref="Query.Read{T}"/>
        public void Read<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Read);

        /// <inheritdoc cref="Query.Write{T}"/>
        public void Write<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Read | TermFlags.Write);

        /// <inheritdoc cref="Query.ReadOptional{T}"/>
        public void ReadOptional<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Read | TermFlags.Optional);

        /// <inheritdoc cref="Query.WriteOptional{T}"/>
        public void WriteOptional<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Read | TermFlags.Write | TermFlags.Optional);

        /// <inheritdoc cref="Query.With{T}"/>
        public void With<T>()
            where T : IEcsComponent => Term<T>(TermFlags.None);

        /// <inheritdoc cref="Query.Without{T}"/>
        public void Without<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Without);

        /// <inheritdoc cref="Query.IncludeDisabled{T}"/>
        public void IncludeDisabled<T>()
            where T : IEcsComponent => Term<T>(TermFlags.IncludeDisabled);

        /// <inheritdoc cref="ChangedAttribute"/>
        public void Changed<T>()
            where T : IEcsComponent => Term<T>(TermFlags.Changed);

        /// <summary>Declares that it reads a component of any entity.</summary>
        public void ReadAny<T>()
            where T : IEcsComponent => type.Reads.Add(TypeOf<T>.Type);

        /// <summary>Declares that it writes a component of any entity.</summary>
        public void WriteAny<T>()
            where T : IEcsComponent => type.Writes.Add(TypeOf<T>.Type);

        /// <summary>Declares that it reads a singleton, and does not run without it.</summary>
        public void ReadSingleton<T>()
            where T : IEcsComponent
        {
            type.Singletons.Add(TypeOf<T>.Type);
            ReadAny<T>();
        }

        /// <summary>Declares that it writes a singleton, and does not run without it.</summary>
        public void WriteSingleton<T>()
            where T : IEcsComponent
        {
            type.Singletons.Add(TypeOf<T>.Type);
            WriteAny<T>();
        }

        /// <summary>Names a system that must run later.</summary>
        public void Before(string system) => type.Before.Add(system);

        /// <summary>Names a system that must run earlier.</summary>
        public void After(string system) => type.After.Add(system);

        /// <summary>Ends the description.</summary>
        public SystemType Build() => type;

        private void Term<T>(TermFlags flags)
            where T : IEcsComponent
        {
            type.Terms.Add(new SystemType.Demand(TypeOf<T>.Type, flags));
            if ((flags & (TermFlags.Read | TermFlags.Changed)) != 0)
            {
                ((flags & TermFlags.Write) != 0 ? type.Writes : type.Reads).Add(TypeOf<T>.Type);
            }
        }
    }
}
