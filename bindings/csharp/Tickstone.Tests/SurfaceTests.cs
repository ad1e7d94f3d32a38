using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Linq;
using System.Reflection;
using NUnit.Framework;

namespace Tickstone.Tests
{
    public sealed class SurfaceTests
    {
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
            SurfaceRecord.Check("api/csharp.txt", types.SelectMany(Describe));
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
