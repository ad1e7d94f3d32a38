using Demos;
using NUnit.Framework;

namespace Tracks.Tests
{
    public sealed class OptionsTests
    {
        [TestCase("walk.txt --scale 0.01 --clients 3 --loss 0.2 --lag 4 --json")]
        [TestCase("--json --lag=4 --loss=20% --clients=3 --scale=1e-2 walk.txt")]
        public void OptionsComeInAnyOrderAndEitherSpelling(string line) => Assert.AreEqual(
            new Options { File = "walk.txt", Scale = 0.01, Clients = 3, Loss = 0.2, Lag = 4, Json = true },
            Options.Parse(line.Split(' ')));

        [TestCase("--loss 20", "like 0.2 or 20%, not '20'")]
        [TestCase("--loss NaN", "--loss takes")]
        [TestCase("a.txt --scale 0", "--scale takes a number above zero")]
        [TestCase("a.txt --scale 0,01", "such as 0.01, not '0,01'")]
        [TestCase("--scale 0.01", "no file was given")]
        [TestCase("--clients 0", "--clients takes a whole number from 1 to 256")]
        [TestCase("--lag -1", "--lag takes")]
        [TestCase("--lag", "--lag needs a value")]
        [TestCase("--jsno", "there is no option --jsno")]
        [TestCase("a.txt b.txt", "not both a.txt and b.txt")]
        public void ABadCommandLineIsRefusedWithItsCause(string line, string message) =>
            StringAssert.Contains(message, Assert.Throws<InputException>(() => Options.Parse(line.Split(' '))).Message);
    }
}
