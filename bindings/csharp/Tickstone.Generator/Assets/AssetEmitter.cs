using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Generates the description of a type of asset or of nested object, by which it is loaded.</summary>
    internal static class AssetEmitter
    {
        private const string Method = "DescribeAssetType";

        public static AttributeData? Marker(ITypeSymbol? type) => type?.Attribute("NetAssetObject") ?? type?.Attribute("AssetData");

        /// <summary>It goes by the attribute, since the base class may be in the generated part.</summary>
        public static bool IsAsset(ITypeSymbol? type) => type != null && (type.RuntimeName() == "Asset" || type.Attribute("NetAssetObject") != null || IsAsset(type.BaseType));

        public static TypeOutput? Emit(TypeScope scope, AttributeData marker)
        {
            INamedTypeSymbol type = scope.Type;
            INamedTypeSymbol? inherited = Marker(type.BaseType) == null ? null : type.BaseType;
            bool isAsset = type.Attribute("NetAssetObject") != null;
            Check(scope, isAsset, inherited);

            string name = Symbols.Quote(marker.Named("Name").Value as string ?? type.FullName());
            string options = Initializer(type, inherited == null ? null : $"Base = typeof({scope.Name(inherited)})", marker.Named("BuiltIn").Value is true ? "IsBuiltIn = true" : null);
            string[] members = DataMember.Of(type).Where(member => member.Symbol.ContainingType.Is(type) && IsLoaded(member)).Select(member => Describe(scope, member, isAsset)).ToArray();

            SourceWriter source = scope.BeginPart(isAsset && inherited == null && type.BaseType?.SpecialType == SpecialType.System_Object && !type.IsRecord ? scope.Runtime("Asset") : null);
            source.Line("#pragma warning disable CS0108 // A base has its own.");
            source.Open($"internal static {scope.Support("AssetTypeDescription")} {Method}()");
            if (scope.HasErrors)
            {
                source.Line("return null;");
            }
            else
            {
                source.Line($"var type = new {scope.Support("AssetTypeDescription")}(typeof({scope.Self}), {name}, {(type.IsAbstract ? "null" : $"() => new {scope.Self}()")}){options};");
                source.Lines(members);
                source.Line("return type;");
            }

            return scope.Finish(source, $"AddAssetType(typeof({scope.GlobalName}), {scope.GlobalName}.{Method});");
        }

        private static void Check(TypeScope scope, bool isAsset, INamedTypeSymbol? inherited)
        {
            INamedTypeSymbol type = scope.Type;
            bool hasPlainBase = type.IsValueType || type.BaseType?.SpecialType == SpecialType.System_Object || type.BaseType.RuntimeName() == "Asset";
            string? fault = isAsset && type.IsRecord ? "is an asset, so it must be a class and no record"
                : !isAsset && IsAsset(type) ? "derives from an asset, so it needs [NetAssetObject] in place of [AssetData]"
                : inherited == null && !hasPlainBase ? $"derives from '{type.BaseType!.Name}', which needs the same attribute, so that its members are loaded too"
                : isAsset && inherited != null && !IsAsset(inherited) ? $"is an asset, so it cannot derive from the nested object '{inherited.Name}'"
                : !type.IsAbstract && type.ParameterlessConstructor() == null ? "is loaded from files, so it needs a constructor without parameters, which may be private"
                : null;
            if (fault != null)
            {
                scope.Report(Problems.BadDeclaration, type, type.Name, fault);
            }
        }

        private static bool IsLoaded(DataMember member) =>
            member.Symbol is not IEventSymbol && !member.IsTransient && (member.Symbol.DeclaredAccessibility == Accessibility.Public || member.Symbol.Attribute("AssetField") != null);

        private static string Describe(TypeScope scope, DataMember member, bool isAsset)
        {
            if (isAsset && member.Name.Replace("_", "").ToUpperInvariant() is "GUID" or "NAME" or "HIDEFLAGS")
            {
                scope.Report(Problems.BadMember, member.Symbol, member.Name, "is a key that every asset file has. Use the asset's own Id and Name, or call the member something else.");
            }
            else if (!member.CanBeAssigned(scope))
            {
                scope.Report(Problems.BadMember, member.Symbol, member.Name, "is read-only, so it could not be loaded. Make it a property with a private setter, or mark it [Transient].");
            }

            IEnumerable<string> limits = member.Symbol.Attribute("AssetField")?.NamedArguments.Select(option => $"{option.Key} = {Literal(option.Value.Value)}") ?? Array.Empty<string>();
            string owner = scope.Self, type = scope.Name(member.Type);
            return $"type.Add(new {scope.Support("AssetMember")}<{owner}, {type}>(\n    {Symbols.Quote(member.Name)}, {new AssetShapes(scope, member).OfMember()},\n"
                + $"    (ref {owner} owner) => owner.{member.Identifier},\n    (ref {owner} owner, {type} value) => owner.{member.Identifier} = value){Initializer(member.Symbol, limits.ToArray())});";
        }

        private static string Literal(object? value) => value switch
        {
            bool truth => truth ? "true" : "false",
            double number when double.IsNaN(number) => "double.NaN",
            double number when double.IsInfinity(number) => number > 0 ? "double.PositiveInfinity" : "double.NegativeInfinity",
            double number => number.ToString("R", CultureInfo.InvariantCulture) + "d",
            _ => Convert.ToString(value, CultureInfo.InvariantCulture),
        };

        /// <summary>The object initializer with a symbol's summary, its former names and these other options, or nothing.</summary>
        private static string Initializer(ISymbol symbol, params string?[] others)
        {
            string summary = symbol.Summary(), formerNames = string.Join(", ", symbol.FormerNames());
            string options = string.Join(", ", others
                .Append(formerNames.Length > 0 ? $"FormerNames = new[] {{ {formerNames} }}" : null)
                .Append(summary.Length > 0 ? $"Doc = {Symbols.Quote(summary)}" : null)
                .Where(option => option != null));
            return options.Length == 0 ? "" : $" {{ {options} }}";
        }
    }
}
