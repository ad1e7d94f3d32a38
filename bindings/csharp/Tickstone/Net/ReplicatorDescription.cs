#nullable enable
using System;
using System.Collections.Generic;
using Tickstone.CodeGen;

namespace Tickstone
{
    /// <summary>What a replicator's attributes say.</summary>
    internal sealed class ReplicatorDescription
    {
        public List<ComponentType> Components { get; } = new List<ComponentType>();

        public List<(uint Kind, ComponentType Component, string Member, int Value)> Overrides { get; } = new List<(uint, ComponentType, string, int)>();

        public Dictionary<ComponentType, Formatter> Formatters { get; } = new Dictionary<ComponentType, Formatter>();

        public int Capacity { get; set; }

        public int Priority { get; set; } = 1;

        /// <summary>Null leaves it to the world's systems.</summary>
        public bool? Predicted { get; set; }

        public bool AlwaysRelevant { get; set; }
    }

    /// <summary>A replicator's own way to send one component.</summary>
    internal abstract unsafe class Formatter
    {
        public abstract void Write(Store store, Entity entity, uint* words);

        public abstract void Read(Store store, Entity entity, uint* words);
    }

    internal sealed unsafe class Formatter<T> : Formatter
        where T : IEcsComponent
    {
        private readonly int count;
        private readonly WriteWords<T> write;
        private readonly ReadWords<T> read;

        public Formatter(int count, WriteWords<T> write, ReadWords<T> read) => (this.count, this.write, this.read) = (count, write, read);

        public override void Write(Store store, Entity entity, uint* words)
        {
            var writer = new WordWriter(new Span<uint>(words, count));
            write(in ((ComponentType<T>)store.Type).ValueOf(store, entity, write: false), ref writer);
        }

        public override void Read(Store store, Entity entity, uint* words)
        {
            var reader = new WordReader(new ReadOnlySpan<uint>(words, count));
            read(ref ((ComponentType<T>)store.Type).ValueOf(store, entity, write: true), ref reader);
        }
    }
}
