using System;
using System.IO;
using System.Reflection;
using NUnit.Framework;

namespace Quickstart.Tests
{
    public sealed class QuickstartTests
    {
        [Test]
        public void TheReadmeShowsTheWholeProgramInFiftyLines()
        {
            const string Program = "examples/quickstart/Program.cs";
            Assert.LessOrEqual(File.ReadAllLines(Program).Length, 50);
            StringAssert.Contains($"```csharp\n{File.ReadAllText(Program)}```", File.ReadAllText("README.md"));
        }

        [Test]
        public void BothPlayersMoveAndTheTauntCostsHealth()
        {
            TextWriter console = Console.Out;
            using var output = new StringWriter();
            Console.SetOut(output);
            try
            {
                Assembly.LoadFrom(Path.Combine(Path.GetDirectoryName(GetType().Assembly.Location)!, "Quickstart.dll")).EntryPoint!.Invoke(null, new object[] { Array.Empty<string>() });
            }
            finally
            {
                Console.SetOut(console);
            }

            StringAssert.Contains("Player 2 says: Catch me!", output.ToString());
            StringAssert.Contains("Health went from 100 to 90", output.ToString());
            StringAssert.IsMatch(@"Player 1 is drawn at \(0, 0, 1\d", output.ToString());
            StringAssert.IsMatch(@"Player 2 is drawn at \((9|1\d)\b", output.ToString());
        }
    }
}
