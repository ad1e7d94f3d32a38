using System;
using System.IO;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests
{
    [Networkable] public sealed partial class Diary { [Networked] public int Pages; [Networked, Capacity(16)] public string? Name; }

    [Replicator(typeof(Diary))] public sealed partial class Shelved { }

    [EcsSystem(Phase.FixedUpdate, Manual = true)]
    public sealed partial class CountInTable
    {
        void Each(ref InTable counted) => counted.Value++;
    }

    [EcsSystem(Phase.FixedUpdate, Manual = true)]
    public sealed partial class CountInSparse
    {
        void Each(ref InSparse counted) => counted.Value++;
    }

    [TestFixture]
    public sealed class InspectorTests : WorldFixture
    {
        [Test]
        public void APagePausesStepsAndEditsAWorldAndSeesItsSystems()
        {
            World.AddSystem(new CountInTable());
            World.AddSystem(new CountInSparse());
            Entity entity = World.Spawn(new InTable(), new InSparse());
            Inspector inspector = Start();
            Assert.IsFalse(inspector.IsWatched);

            Call(inspector, "control", "{'step': 2}");
            World.Update(1);
            Assert.IsTrue(inspector.IsWatched && inspector.IsPaused);
            Assert.AreEqual((2, 2), (World.Read<InTable>(entity).Value, World.Read<InSparse>(entity).Value));
            StringAssert.Contains("CountInSparse", Call(inspector, "stats"));

            Call(inspector, "edit", $"{{'entity': '{entity}', 'component': '{typeof(InTable).FullName}', 'path': ['Value'], 'value': 40}}");
            inspector.Dispose();
            World.Tick();
            Assert.AreEqual(41, World.Read<InTable>(entity).Value);
        }

        [Test]
        public void AClassIsListedNowAndInThePastAndIsNeverEdited()
        {
            Entity entity = World.Spawn(new Diary { Pages = 3 });
            Inspector inspector = Start();
            StringAssert.Contains("\"hosted\":true", Call(inspector, $"entity?entity={entity}"));
            StringAssert.Contains("\"value\":null", Call(inspector, $"entity?entity={entity}&tick=0"));
            string refusal = Call(inspector, "edit", $"{{'entity': '{entity}', 'component': '{typeof(Diary).FullName}', 'path': ['Pages'], 'value': 9}}");
            StringAssert.Contains("belong to the host", refusal);
            Assert.AreEqual(3, World.Read<Diary>(entity).Pages);
        }

        [Test]
        public void AClassIsFoundByTheNameThatItWasSentWith()
        {
            World.StartOffline();
            Entity entity = World.Spawn(new Shelved(), new Diary { Name = "Bobby" });
            World.Tick();
            Inspector inspector = Start();
            StringAssert.Contains("\"label\":\"Bobby\"", Call(inspector, "entities?search=bobby"));
            StringAssert.DoesNotContain("(source)", Call(inspector, $"entity?entity={entity}"));
        }

        [Test]
        public void AStoppedInspectorLeavesItsSuccessorAlone()
        {
            Refused(ErrorKind.InvalidArgument, "Port", () => World.StartInspector(new InspectorOptions { Port = -1 }));
            Inspector first = Start();
            Refused(ErrorKind.InvalidState, "already", () => Start());
            Assert.AreSame(first, World.Inspector);
            first.Dispose();
            Assert.IsNull(World.Inspector);

            Inspector second = Start();
            first.Dispose();
            Assert.Throws<ObjectDisposedException>(first.Poll);
            StringAssert.Contains("\"title\":\"Überblick\"", Call(second, "status"));
            World.Dispose();
            Assert.IsFalse(second.IsRunning);
            second.Dispose();
        }

        /// <summary>The whole response. A body has single quotes.</summary>
        private static string Call(Inspector inspector, string call, string body = "")
        {
            var url = new Uri($"{inspector.Url}api/{call}");
            using var client = new TcpClient(url.Host, url.Port);
            string request = $"{(body.Length == 0 ? "GET" : "POST")} {url.PathAndQuery} HTTP/1.1\r\nHost: {url.Authority}\r\nConnection: close\r\n"
                + $"Content-Type: application/json\r\nContent-Length: {body.Length}\r\n\r\n{body.Replace('\'', '"')}";
            client.GetStream().Write(Encoding.UTF8.GetBytes(request));
            using var reader = new StreamReader(client.GetStream());
            Task<string> response = Task.Run(reader.ReadToEnd);
            while (!response.Wait(1))
            {
                inspector.Poll();
            }

            return response.Result;
        }

        private Inspector Start() =>
            World.StartInspector(new InspectorOptions { Title = "Überblick", AllowEditing = true, Quiet = true, IdleTimeout = TimeSpan.FromHours(1) });
    }
}
