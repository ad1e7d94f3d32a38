using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>All that is generated for one type. It compares by value, which is what lets the compiler cache it.</summary>
    internal sealed class TypeOutput : IEquatable<TypeOutput>
    {
        private readonly string fileName;
        private readonly string? source;
        private readonly IReadOnlyList<Diagnostic> diagnostics;

        public TypeOutput(string fileName, string? source, string registration, IReadOnlyList<Diagnostic> diagnostics)
        {
            this.fileName = fileName;
            this.source = source;
            this.diagnostics = diagnostics;
            Registration = registration;
        }

        /// <summary>The type's line in the assembly's registry, or nothing.</summary>
        public string Registration { get; }

        public void AddTo(SourceProductionContext production)
        {
            foreach (Diagnostic diagnostic in diagnostics)
            {
                production.ReportDiagnostic(diagnostic);
            }

            if (source != null)
            {
                production.AddSource(fileName, source);
            }
        }

        public bool Equals(TypeOutput? other) =>
            other != null && (fileName, source, Registration) == (other.fileName, other.source, other.Registration) && diagnostics.SequenceEqual(other.diagnostics);

        public override bool Equals(object? obj) => Equals(obj as TypeOutput);

        public override int GetHashCode() => (fileName, source).GetHashCode();
    }
}
