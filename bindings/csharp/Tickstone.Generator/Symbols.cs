using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Tickstone.Generator
{
    /// <summary>Questions about symbols and Tickstone's attributes on them.</summary>
    internal static class Symbols
    {
        private static readonly SymbolDisplayFormat DottedName = new SymbolDisplayFormat(
            typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypesAndNamespaces);

        /// <summary>The name with its namespace and without type arguments.</summary>
        public static string FullName(this ITypeSymbol type) => type.ToDisplayString(DottedName);

        /// <summary>The name of one of Tickstone's own types, or null for any other.</summary>
        public static string? RuntimeName(this ITypeSymbol? type) =>
            type is { ContainingType: null, ContainingNamespace: { Name: "Tickstone", ContainingNamespace: { IsGlobalNamespace: true } } } ? type.Name : null;

        public static IEnumerable<AttributeData> Attributes(this ISymbol symbol, string name) =>
            symbol.GetAttributes().Where(attribute => attribute.AttributeClass.RuntimeName() == name + "Attribute");

        public static AttributeData? Attribute(this ISymbol symbol, string name) => symbol.Attributes(name).FirstOrDefault();

        public static object? FirstArgument(this AttributeData? attribute) =>
            attribute?.ConstructorArguments.FirstOrDefault() is { Kind: not TypedConstantKind.Array } argument ? argument.Value : null;

        public static TypedConstant Named(this AttributeData attribute, string name) => attribute.NamedArguments.FirstOrDefault(pair => pair.Key == name).Value;

        /// <summary>The types in an argument of type <c>Type[]</c>.</summary>
        public static IEnumerable<ITypeSymbol> Types(this TypedConstant array) =>
            array is { Kind: TypedConstantKind.Array, IsNull: false } ? array.Values.Select(item => item.Value).OfType<ITypeSymbol>() : Enumerable.Empty<ITypeSymbol>();

        /// <summary>The name of the enum member that an argument holds, or null.</summary>
        public static string? EnumName(this TypedConstant argument) =>
            argument.Type?.GetMembers().OfType<IFieldSymbol>().FirstOrDefault(field => field.HasConstantValue && Equals(field.ConstantValue, argument.Value))?.Name;

        public static ITypeSymbol? TypeArgument(this ITypeSymbol type) => (type as INamedTypeSymbol)?.TypeArguments.FirstOrDefault();

        public static bool Is(this ISymbol? symbol, ISymbol? other) => SymbolEqualityComparer.Default.Equals(symbol, other);

        public static IEnumerable<string> FormerNames(this ISymbol symbol) =>
            symbol.Attributes("FormerName").Select(attribute => Quote(attribute.FirstArgument() as string ?? ""));

        public static IMethodSymbol? ParameterlessConstructor(this ITypeSymbol type) =>
            (type as INamedTypeSymbol)?.InstanceConstructors.FirstOrDefault(constructor => constructor.Parameters.IsEmpty);

        /// <summary>The length of an [InlineArray] struct, or null for another type.</summary>
        public static int? InlineLength(this ITypeSymbol type) =>
            type.GetAttributes().FirstOrDefault(attribute => attribute.AttributeClass?.FullName() == "System.Runtime.CompilerServices.InlineArrayAttribute").FirstArgument() as int?;

        /// <summary>Whether a declaration has this modifier. It goes by the text, since the oldest supported compiler lacks the newer ones.</summary>
        public static bool HasModifier(this ISymbol symbol, string modifier) => symbol.DeclaringSyntaxReferences.Any(part =>
            part.GetSyntax().FirstAncestorOrSelf<MemberDeclarationSyntax>()?.Modifiers.Any(token => token.Text == modifier) == true);

        /// <summary>A member that keeps <c>new()</c> from compiling, or null.</summary>
        public static ISymbol? RequiredMember(this ITypeSymbol type)
        {
            return IsMarked(type.ParameterlessConstructor(), "SetsRequiredMembersAttribute") ? null : Find(type);

            static ISymbol? Find(ITypeSymbol? owner) => owner == null ? null
                : owner.GetMembers().FirstOrDefault(member => member is IFieldSymbol or IPropertySymbol && (member.HasModifier("required") || IsMarked(member, "RequiredMemberAttribute"))) ?? Find(owner.BaseType);

            static bool IsMarked(ISymbol? symbol, string name) => symbol?.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == name) == true;
        }

        /// <summary>The text of the summary in a symbol's source. It goes by the text, since a compiler that writes no documentation parses none.</summary>
        public static string Summary(this ISymbol symbol)
        {
            string comments = string.Concat(symbol.DeclaringSyntaxReferences.Select(part => part.GetSyntax().FirstAncestorOrSelf<MemberDeclarationSyntax>()?.GetLeadingTrivia().ToFullString()));
            string summary = Regex.Match(comments, "<summary>(.*?)</summary>", RegexOptions.Singleline).Groups[1].Value;
            summary = Regex.Replace(summary, "<[^>\"]*\"([^\"]*)\"\\s*/>|<[^>]*>|///", "$1");
            return WebUtility.HtmlDecode(Regex.Replace(summary, @"\s+", " ").Trim());
        }

        public static string Quote(string text) => SymbolDisplay.FormatLiteral(text, quote: true);

        public static string Identifier(string name) => SyntaxFacts.GetKeywordKind(name) == SyntaxKind.None ? name : "@" + name;

        /// <summary>The keyword, with its space, that passes or declares this parameter.</summary>
        public static string Modifier(this IParameterSymbol parameter) => parameter.RefKind switch
        {
            RefKind.None => "",
            RefKind.Ref => "ref ",
            RefKind.Out => "out ",
            _ => "in ",
        };
    }
}
