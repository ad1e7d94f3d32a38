#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

// Managed components are saved as a tree that describes itself, so that members can be matched by name.
// A node is its FieldKind or zero for null (one byte), the length of its payload (32 bits), and the payload.
// That of a vector, list or array is a node for each element, and that of a struct a name and a value for each member.
namespace Tickstone
{
    /// <summary>Writes the tree.</summary>
    internal sealed class SaveWriter
    {
        private byte[] bytes = new byte[256];
        private int length;

        public ReadOnlySpan<byte> Written => bytes.AsSpan(0, length);

        public void Clear() => length = 0;

        /// <summary>Starts a node, and returns what <see cref="End"/> needs.</summary>
        public int Begin(FieldKind kind)
        {
            Take(SavedValue.Header)[0] = (byte)kind;
            return length;
        }

        public void End(int start)
        {
            int size = length - start;
            MemoryMarshal.Write(bytes.AsSpan(start - sizeof(int)), ref size);
        }

        public void Null() => End(Begin(default));

        public void Text(string text)
        {
            int start = Begin(FieldKind.String);
            int size = Encoding.UTF8.GetByteCount(text);
            Take(size);
            Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, start);
            End(start);
        }

        public void Leaf(FieldKind kind, ReadOnlySpan<byte> payload)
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
            Kind = (FieldKind)node[0];
            Payload = node.Slice(Header, MemoryMarshal.Read<int>(node.Slice(1)));
        }

        public FieldKind Kind { get; }

        public ReadOnlySpan<byte> Payload { get; }

        public bool IsNull => Kind == default;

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

        /// <summary>Whether it holds nothing but zeros.</summary>
        public bool IsZero
        {
            get
            {
                bool isZero = true;
                for (int index = 0; !HasChildren && index < Payload.Length; index++)
                {
                    isZero &= Payload[index] == 0;
                }

                for (Children children = GetEnumerator(); Kind == FieldKind.Struct ? children.MoveToValue() : children.MoveNext();)
                {
                    isZero &= children.Current.IsZero;
                }

                return isZero;
            }
        }

        private bool HasChildren => Kind is (>= FieldKind.Vec2 and <= FieldKind.Quat) or FieldKind.Struct or FieldKind.List or FieldKind.Array;

        private bool IsSoundLeaf => Kind switch
        {
            FieldKind.String => true,
            FieldKind.Bool or FieldKind.I8 or FieldKind.U8 => Payload.Length == 1,
            FieldKind.I16 or FieldKind.U16 => Payload.Length == 2,
            FieldKind.I32 or FieldKind.U32 or FieldKind.F32 => Payload.Length == 4,
            FieldKind.I64 or FieldKind.U64 or FieldKind.F64 or FieldKind.Entity or FieldKind.Asset => Payload.Length == 8,
            _ => IsNull && Payload.IsEmpty,
        };

        /// <summary>Whether the bytes are a whole number of sound nodes.</summary>
        public static bool IsWellFormed(ReadOnlySpan<byte> nodes, int depth = 0)
        {
            while (nodes.Length >= Header && MemoryMarshal.Read<uint>(nodes.Slice(1)) <= nodes.Length - Header)
            {
                var node = new SavedValue(nodes);
                if (!(node.HasChildren ? depth < MaxDepth && IsWellFormed(node.Payload, depth + 1) : node.IsSoundLeaf))
                {
                    return false;
                }

                nodes = nodes.Slice(Header + node.Payload.Length);
            }

            return nodes.IsEmpty;
        }

        public Children GetEnumerator() => new Children(HasChildren ? Payload : default);

        internal ref struct Children
        {
            private ReadOnlySpan<byte> rest;

            public Children(ReadOnlySpan<byte> nodes)
            {
                rest = nodes;
                Current = default;
            }

            public SavedValue Current { get; private set; }

            /// <summary>Moves past a member's name to its value.</summary>
            public bool MoveToValue() => MoveNext() && MoveNext();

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
