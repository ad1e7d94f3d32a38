using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.IO;
using System.Linq;
using System.Reflection;
using NUnit.Framework;

namespace Tickstone.Tests
{
    /// <summary>The public surface still has every line of its record. With TICKSTONE_BLESS set, what is new is added.</summary>
    public sealed class SurfaceTests
    {
        private const string Record = "api/csharp.txt";
        private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

        [Test]
        public void TheLibraryKeepsItsPromises()
        {
            if (Type.GetType("Mono.Runtime") != null)
            {
                Assert.Ignore(".NET reads the same assembly.");
            }

            // What only generated code calls ships with its generator.
            IEnumerable<Type> types = typeof(World).Assembly.GetExportedTypes()
                .Where(type => type.Namespace != "Tickstone.CodeGen" && type.Name[0] != '<' && type.Name != "Tickstone_RuntimeRegistry");
            string[] surface = types.SelectMany(Describe).Distinct().OrderBy(line => line, StringComparer.Ordinal).ToArray();
            Assert.IsEmpty(File.ReadAllLines(Record).Except(surface).ToArray(), $"Programs may rely on these lines of {Record}, which are no longer true.");
            if (Environment.GetEnvironmentVariable("TICKSTONE_BLESS") != null)
            {
                File.WriteAllText(Record, string.Concat(surface.Select(line => line + "\n")));
            }

            Assert.IsEmpty(surface.Except(File.ReadAllLines(Record)).ToArray(), $"{Record} lacks what is new. Run `cargo xtask test csharp` with TICKSTONE_BLESS=1.");
        }

        private static IEnumerable<string> Describe(Type type) => type.GetMembers(Declared).Select(Describe).OfType<string>()
            .Append($": {Name(type.BaseType ?? typeof(object))}").Select(line => $"{Name(type)} {line}");

        private static string? Describe(MemberInfo member) => member switch
        {
            _ when member.GetCustomAttribute<EditorBrowsableAttribute>()?.State == EditorBrowsableState.Never => null,
            FieldInfo { IsPublic: true, IsSpecialName: false } field => $"{field.Name}: {Name(field.FieldType)}{(field.IsLiteral ? $" = {field.GetRawConstantValue()}" : "")}",
            MethodBase method when method.IsPublic || method.IsFamily => $"{method.Name}{(method.IsGenericMethod ? Names(method.GetGenericArguments()) : "")}"
                + $"({string.Join(", ", method.GetParameters().Select(parameter => $"{Name(parameter.ParameterType)} {parameter.Name}{(parameter.IsOptional ? "?" : "")}"))})"
                + (method is MethodInfo returning ? $": {Name(returning.ReturnType)}" : "") + (method.IsStatic ? " static" : ""),
            _ => null,
        };

        private static string Names(Type[] types) => $"<{string.Join(", ", types.Select(Name))}>";

        private static string Name(Type type) => type.HasElementType ? Name(type.GetElementType()!) + (type.IsArray ? "[]" : type.IsByRef ? "&" : "*")
            : type.IsGenericParameter ? type.Name
            : (type.IsNested ? type.DeclaringType!.Name + "." : type.Namespace == "Tickstone.Hosting" ? "Hosting." : "")
                + type.Name.Split('`')[0] + (type.IsGenericType ? Names(type.GetGenericArguments()) : "");
    }
}
