// Lets a .NET Standard 2.0 project compile against the Roslyn inside an SDK.
//
// That Roslyn takes its basic types from System.Runtime and its kin, at versions that .NET Standard does not
// have. For each such assembly this writes a stand-in that sends the compiler on to netstandard.dll. Only the
// compiler reads them. The argument is the folder that holds netstandard.dll and Roslyn's assemblies.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

internal static class Facades
{
    // ECMA-335 II.23.1.15, IsTypeForwarder. TypeAttributes has no name for it.
    private const TypeAttributes IsTypeForwarder = (TypeAttributes)0x200000;

    private static void Main(string[] arguments)
    {
        string folder = arguments[0];
        var present = Directory.GetFiles(folder, "*.dll").ToDictionary(Path.GetFileNameWithoutExtension, Read);
        AssemblyName standard = present["netstandard"].GetAssemblyDefinition().GetAssemblyName();
        var standardTypes = DefinedTypes(present["netstandard"]).ToHashSet();

        var imports = present.Values.SelectMany(ImportedTypes)
            .Where(import => !present.ContainsKey(import.Assembly.Name) && standardTypes.Contains(import.Type));
        foreach (var group in imports.GroupBy(import => import.Assembly.Name))
        {
            AssemblyName identity = group.Select(import => import.Assembly).MaxBy(name => name.Version);
            // A reference holds only a digest of the key, so the key itself comes from the running .NET.
            identity.SetPublicKey(Assembly.Load(identity.Name).GetName().GetPublicKey());
            using var file = File.Create(Path.Combine(folder, identity.Name + ".dll"));
            Forward(identity, group.Select(import => import.Type).Distinct(), standard).WriteContentTo(file);
        }
    }

    private static MetadataReader Read(string path) =>
        new PEReader(new MemoryStream(File.ReadAllBytes(path))).GetMetadataReader();

    private static IEnumerable<TypeName> DefinedTypes(MetadataReader assembly) =>
        from handle in assembly.TypeDefinitions
        let type = assembly.GetTypeDefinition(handle)
        select new TypeName(assembly.GetString(type.Namespace), assembly.GetString(type.Name));

    private static IEnumerable<(AssemblyName Assembly, TypeName Type)> ImportedTypes(MetadataReader assembly) =>
        from handle in assembly.TypeReferences
        let type = assembly.GetTypeReference(handle)
        where type.ResolutionScope.Kind == HandleKind.AssemblyReference
        let source = assembly.GetAssemblyReference((AssemblyReferenceHandle)type.ResolutionScope)
        select (source.GetAssemblyName(), new TypeName(assembly.GetString(type.Namespace), assembly.GetString(type.Name)));

    private static BlobBuilder Forward(AssemblyName identity, IEnumerable<TypeName> types, AssemblyName destination)
    {
        var tables = new MetadataBuilder();
        StringHandle name = tables.GetOrAddString(identity.Name);
        tables.AddAssembly(name, identity.Version, culture: default, tables.GetOrAddBlob(identity.GetPublicKey()),
            AssemblyFlags.PublicKey, AssemblyHashAlgorithm.None);
        tables.AddModule(generation: 0, name, tables.GetOrAddGuid(Guid.NewGuid()), encId: default, encBaseId: default);
        tables.AddTypeDefinition(TypeAttributes.NotPublic, @namespace: default, tables.GetOrAddString("<Module>"),
            baseType: default, MetadataTokens.FieldDefinitionHandle(1), MetadataTokens.MethodDefinitionHandle(1));

        AssemblyReferenceHandle reference = tables.AddAssemblyReference(tables.GetOrAddString(destination.Name),
            destination.Version, culture: default, tables.GetOrAddBlob(destination.GetPublicKeyToken()),
            flags: 0, hashValue: default);
        foreach (TypeName type in types)
        {
            tables.AddExportedType(IsTypeForwarder, tables.GetOrAddString(type.Namespace),
                tables.GetOrAddString(type.Name), reference, typeDefinitionId: 0);
        }

        var bytes = new BlobBuilder();
        var header = PEHeaderBuilder.CreateLibraryHeader();
        new ManagedPEBuilder(header, new MetadataRootBuilder(tables), ilStream: new BlobBuilder()).Serialize(bytes);
        return bytes;
    }

    private readonly record struct TypeName(string Namespace, string Name);
}
