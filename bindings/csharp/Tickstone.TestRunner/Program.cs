using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Tickstone.TestRunner
{
    /// <summary>
    /// Runs NUnit 2.6 tests on .NET, where NUnit 2.6's own runner cannot start, and on Mono.
    /// It knows [Test], [TestCase], [SetUp] and [TearDown].
    /// </summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            if (arguments.Length is < 1 or > 2)
            {
                Console.Error.WriteLine("usage: Tickstone.TestRunner TESTS.dll [PART_OF_A_NAME]");
                return 2;
            }

            string filter = arguments.ElementAtOrDefault(1) ?? "";
            int passed = 0, failed = 0, skipped = 0;
            foreach (Type fixture in Assembly.LoadFrom(Path.GetFullPath(arguments[0])).GetExportedTypes().Where(type => !type.IsAbstract))
            {
                foreach ((MethodInfo method, object?[] values) in Cases(fixture))
                {
                    string name = $"{fixture.Name}.{method.Name}({string.Join(", ", values)})";
                    if (!name.Contains(filter, StringComparison.OrdinalIgnoreCase))
                    {
                        continue;
                    }

                    try
                    {
                        Run(fixture, method, values);
                        passed++;
                    }
                    catch (TargetInvocationException skip) when (skip.InnerException?.GetType().Name == "IgnoreException")
                    {
                        Console.WriteLine($"skipped: {name}: {skip.InnerException.Message}");
                        skipped++;
                    }
                    catch (TargetInvocationException failure)
                    {
                        Console.WriteLine($"FAILED {name}\n{failure.InnerException}\n");
                        failed++;
                    }
                }
            }

            Console.WriteLine($"{passed} passed, {failed} failed, {skipped} skipped");
            return failed == 0 && passed > 0 ? 0 : 1;
        }

        private static IEnumerable<(MethodInfo, object?[])> Cases(Type fixture)
        {
            foreach (MethodInfo method in fixture.GetMethods())
            {
                object[] cases = Attributes(method, "TestCase");
                foreach (object attribute in cases)
                {
                    yield return (method, (object?[])attribute.GetType().GetProperty("Arguments")!.GetValue(attribute)!);
                }

                if (cases.Length == 0 && Attributes(method, "Test").Length > 0)
                {
                    yield return (method, Array.Empty<object?>());
                }
            }
        }

        private static void Run(Type fixture, MethodInfo test, object?[] values)
        {
            object instance = Activator.CreateInstance(fixture)!;
            Marked(fixture, "SetUp").ForEach(method => method.Invoke(instance, null));
            try
            {
                test.Invoke(instance, values);
            }
            finally
            {
                Enumerable.Reverse(Marked(fixture, "TearDown")).ToList().ForEach(method => method.Invoke(instance, null));
            }
        }

        /// <summary>The base class's methods come first.</summary>
        private static List<MethodInfo> Marked(Type fixture, string attribute) =>
            fixture.GetMethods().Where(method => Attributes(method, attribute).Length > 0).OrderBy(method => method.DeclaringType == fixture).ToList();

        private static object[] Attributes(MethodInfo method, string name) =>
            method.GetCustomAttributes(true).Where(attribute => attribute.GetType().FullName == $"NUnit.Framework.{name}Attribute").ToArray();
    }
}
