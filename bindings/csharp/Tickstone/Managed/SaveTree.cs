#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;
using Tickstone.CodeGen;

// Managed components are saved as a tree that describes itself, so that members can be matched by name.
// A node is its kind (one byte), the length of its payload (32 bits), and the payload.
namespace Tickstone
{
    internal enum SavedKind : byte
    {
        Null,
        Integer,
        Real,
        Text,

        /// <summary>The payload is one node for each element.</summary>
        List,

        /// <summary>The payload is a Text node and a value for each member.</summary>
        Object,
    }

    /// <summary>Writes the tree.</summary>
    internal sealed class SaveWriter
    {
        private byte[] bytes = new byte[256];
        private int length;

        public ReadOnlySpan<byte> Written => bytes.AsSpan(0, length);

        public void Clear() => length = 0;

        /// <summary>Starts a node, and returns what <see cref="End"/> needs.</summary>
        public int Begin(SavedKind kind)
        {
            Take(SavedValue.Header)[0] = (byte)kind;
            return length;
        }

        public void End(int start)
        {
            int size = length - start;
            MemoryMarshal.Write(bytes.AsSpan(start - sizeof(int)), ref size);
        }

        public void Null() => End(Begin(SavedKind.Null));

        public void Integer(long value) => Leaf(SavedKind.Integer, Raw.Bytes(ref value));

        public void Real(double value) => Leaf(SavedKind.Real, Raw.Bytes(ref value));

        public void Text(string text)
        {
            int start = Begin(SavedKind.Text);
            int size = Encoding.UTF8.GetByteCount(text);
            Take(size);
            Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, start);
            End(start);
        }

        public void Leaf(SavedKind kind, ReadOnlySpan<byte> payload)
        {
            int start = Begin(kind);
            payload.CopyTo(Take(payload.Length));
            End(start);
        }

        private Span<byte> Take(int count)
        {
            if (count > bytes.Length - length)
            {
                Array.Resize(ref bytes, Math.Max(checked(length + count), bytes.Length * 2));
            }

            length += count;
            return bytes.AsSpan(length - count, count);
        }
    }

    /// <summary>One node of a tree that <see cref="IsWellFormed"/> has passed.</summary>
    internal readonly ref struct SavedValue
    {
        public const int Header = 1 + sizeof(int);
        private const int MaxDepth = 64;

        public SavedValue(ReadOnlySpan<byte> node)
        {
            Kind = (SavedKind)node[0];
            Payload = node.Slice(Header, MemoryMarshal.Read<int>(node.Slice(1)));
        }

        public SavedKind Kind { get; }

        public ReadOnlySpan<byte> Payload { get; }

        public bool IsNumber => Kind is SavedKind.Integer or SavedKind.Real;

        public long Integer => Kind == SavedKind.Integer ? MemoryMarshal.Read<long>(Payload) : (long)Real;

        public double Real => Kind == SavedKind.Integer ? MemoryMarshal.Read<long>(Payload) : MemoryMarshal.Read<double>(Payload);

        public string Text => Encoding.UTF8.GetString(Payload);

        public int Count
        {
            get
            {
                int count = 0;
                for (Children children = GetEnumerator(); children.MoveNext();)
                {
                    count++;
                }

                return count;
            }
        }

        /// <summary>Whether the bytes are a whole number of sound nodes.</summary>
        public static bool IsWellFormed(ReadOnlySpan<byte> nodes, int depth = 0)
        {
            while (nodes.Length >= Header && MemoryMarshal.Read<uint>(nodes.Slice(1)) <= nodes.Length - Header)
            {
                var node = new SavedValue(nodes);
                bool isSound = node.Kind is SavedKind.List or SavedKind.Object
                    ? depth < MaxDepth && IsWellFormed(node.Payload, depth + 1)
                    : node.Kind <= SavedKind.Text && (!node.IsNumber || node.Payload.Length == sizeof(long));
                if (!isSound)
                {
                    return false;
                }

                nodes = nodes.Slice(Header + node.Payload.Length);
            }

            return nodes.IsEmpty;
        }

        public Children GetEnumerator() => new Children(Kind is SavedKind.List or SavedKind.Object ? Payload : default);

        public bool TryFind(FieldDescription field, out SavedValue member)
        {
            member = default;
            return !field.Transient && TryFind(field.Name, field.FormerNames, out member);
        }

        /// <summary>Finds an object's member by its name, or else by one of its former names.</summary>
        public bool TryFind(string name, ReadOnlySpan<string> formerNames, out SavedValue member)
        {
            Span<byte> utf8 = stackalloc byte[Encoding.UTF8.GetByteCount(name)];
            Encoding.UTF8.GetBytes(name, utf8);
            for (Children children = GetEnumerator(); Kind == SavedKind.Object && children.MoveNext();)
            {
                bool matches = children.Current.Payload.SequenceEqual(utf8);
                if (children.MoveNext() && matches)
                {
                    member = children.Current;
                    return true;
                }
            }

            member = default;
            return !formerNames.IsEmpty && TryFind(formerNames[0], formerNames.Slice(1), out member);
        }

        internal ref struct Children
        {
            private ReadOnlySpan<byte> rest;

            public Children(ReadOnlySpan<byte> nodes)
            {
                rest = nodes;
                Current = default;
            }

            public SavedValue Current { get; private set; }

            public bool MoveNext()
            {
                if (rest.IsEmpty)
                {
                    return false;
                }

                Current = new SavedValue(rest);
                rest = rest.Slice(Header + Current.Payload.Length);
                return true;
            }
        }
    }
}
