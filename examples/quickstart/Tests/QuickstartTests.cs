using System;
using System.IO;
using System.Linq;
using System.Reflection;
using NUnit.Framework;

namespace Quickstart.Tests
{
    public sealed class QuickstartTests
    {
        [Test]
        public void TheReadmeShowsTheWholeProgramInFiftyLines()
        {
            string[] files = Directory.GetFiles("examples/quickstart", "*.cs");
            Assert.That(files.Sum(file => File.ReadAllLines(file).Length), Is.InRange(1, 50));
            Array.ForEach(files, file => StringAssert.Contains($"```csharp\n{File.ReadAllText(file)}```", File.ReadAllText("README.md")));
        }

        [Test]
        public void BothPlayersMoveAndTheRpcCostsHealth()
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

            StringAssert.IsMatch(@"Player 1 has 100 health, and is drawn at \(0, 0, 1\d", output.ToString());
            StringAssert.IsMatch(@"Player 2 has 90 health, and is drawn at \((9|1\d)\b", output.ToString());
        }
    }
}
