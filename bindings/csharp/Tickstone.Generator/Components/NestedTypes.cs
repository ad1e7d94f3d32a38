using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>The local functions that describe the types nested in a component, one for each type.</summary>
    internal sealed class NestedTypes
    {
        private readonly List<(ITypeSymbol Type, string Name, string Source)> functions = new List<(ITypeSymbol, string, string)>();
        private readonly List<ITypeSymbol> open = new List<ITypeSymbol>();

        /// <summary>Whether the type is being described, so that meeting it again means that it contains itself.</summary>
        public bool IsOpen(ITypeSymbol type) => open.Any(other => other.Is(type));

        /// <summary>A call of the function that describes a type. The body is written every time, because writing it is what checks it.</summary>
        public string Call(ITypeSymbol type, string returned, Action<SourceWriter> writeBody)
        {
            var body = new SourceWriter();
            open.Add(type);
            writeBody(body);
            open.RemoveAt(open.Count - 1);

            string? name = functions.FirstOrDefault(function => function.Type.Is(type)).Name;
            if (name == null)
            {
                int namesakes = functions.Count(function => function.Type.Name == type.Name);
                name = $"Describe{type.Name}{(namesakes == 0 ? "" : $"_{namesakes + 1}")}";
                var source = new SourceWriter();
                source.Open($"static {returned} {name}()");
                source.Line(body.ToString());
                source.Close();
                functions.Add((type, name, source.ToString()));
            }

            return name + "()";
        }

        public void WriteTo(SourceWriter source)
        {
            foreach ((_, _, string function) in functions)
            {
                source.Gap();
                source.Line(function);
            }
        }
    }
}
