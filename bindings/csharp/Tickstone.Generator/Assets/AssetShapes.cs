using System;
using System.Globalization;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Tickstone.Generator
{
    /// <summary>Writes the expression that says how one member of an asset type is read.</summary>
    internal sealed class AssetShapes
    {
        private const string Collections = "System.Collections.Generic.";

        private readonly TypeScope scope;
        private readonly DataMember member;
        private readonly string shapes;

        public AssetShapes(TypeScope scope, DataMember member)
        {
            this.scope = scope;
            this.member = member;
            shapes = scope.Support("AssetShapes");
        }

        /// <summary>Where nullable reference types are off, a member that holds an object may be null, as it may in C#.</summary>
        public string OfMember() => member.Type is { IsReferenceType: true, NullableAnnotation: NullableAnnotation.None } && IsObject(member.Type)
            ? $"{shapes}.OrNull({Of(member.Type)})"
            : Of(member.Type);

        private static bool IsObject(ITypeSymbol type) => AssetEmitter.Marker(type) != null || type.RuntimeName() == "Asset";

        private string Of(ITypeSymbol type)
        {
            string name = scope.Name(type), full = type.FullName();
            ITypeSymbol[] arguments = (type as INamedTypeSymbol)?.TypeArguments.ToArray() ?? Array.Empty<ITypeSymbol>();
            if (ValueFields.IsNullable(type))
            {
                return $"{shapes}.Nullable({Of(arguments[0])})";
            }

            if (IsObject(type) || type.SpecialType == SpecialType.System_String)
            {
                string shape = IsObject(type) ? $"{shapes}.Object<{name}>()" : $"{shapes}.Text()";
                return type.NullableAnnotation == NullableAnnotation.Annotated ? $"{shapes}.OrNull({shape})" : shape;
            }

            if ((DataMember.ElementOf(type) ?? (full == Collections + "IReadOnlyList" ? arguments[0] : null)) is ITypeSymbol item)
            {
                return $"{shapes}.List<{name}, {scope.Name(item)}>({Of(item)}, items => {(full == Collections + "List" ? $"new {name}(items)" : "items")})";
            }

            if (full is Collections + "Dictionary" or Collections + "IReadOnlyDictionary" && arguments[0].SpecialType == SpecialType.System_String)
            {
                return $"{shapes}.Map<{name}, {scope.Name(arguments[1])}>({Of(arguments[1])}, entries => entries)";
            }

            return type.TypeKind == TypeKind.Enum ? OfEnum(type, name) : OfValue(type, name);
        }

        private string OfValue(ITypeSymbol type, string name)
        {
            string? kind = ValueFields.KnownKind(type)?.ToLowerInvariant();
            return kind switch
            {
                "bool" => $"{shapes}.Bool()",
                "f32" or "f64" => $"{shapes}.Float(\"{kind}\", number => ({name})number)",
                "vec2" or "vec3" or "vec4" or "quat" => $"{shapes}.Vector<{name}>(\"{kind}\")",
                "asset" => type.TypeArgument() is ITypeSymbol target ? $"{shapes}.Ref<{scope.Name(target)}>()" : $"{shapes}.Id()",
                _ when type.SpecialType is >= SpecialType.System_SByte and <= SpecialType.System_UInt64 => $"{shapes}.Integer(\"{kind}\", bits => unchecked(({name})bits))",
                _ => Refuse(type.Locations.Any(location => location.IsInSource) && type.TypeKind is TypeKind.Class or TypeKind.Struct
                    ? $"'{name}' is not marked [AssetData] or [NetAssetObject]"
                    : $"'{name}' has no form in an asset file"),
            };
        }

        private string OfEnum(ITypeSymbol type, string name)
        {
            string[] values = type.GetMembers().OfType<IFieldSymbol>().Where(field => field.HasConstantValue).Select(field =>
            {
                long number = field.ConstantValue is ulong bits ? unchecked((long)bits) : Convert.ToInt64(field.ConstantValue, CultureInfo.InvariantCulture);
                return $"({Symbols.Quote(field.Name)}, {number.ToString(CultureInfo.InvariantCulture)}, {Symbols.Quote(field.Summary())})";
            }).ToArray();
            string isFlags = type.GetAttributes().Any(attribute => attribute.AttributeClass?.FullName() == "System.FlagsAttribute") ? "true" : "false";
            return values.Length == 0 ? Refuse($"'{name}' has no values")
                : $"{shapes}.Enum({Symbols.Quote(type.FullName())}, isFlags: {isFlags}, bits => unchecked(({name})bits), value => unchecked((long)value),\n        {string.Join(", ", values)})";
        }

        private string Refuse(string why)
        {
            scope.Report(Problems.UnloadableType, member.Symbol, member.Name, why);
            return "null";
        }
    }
}
