#nullable enable
using System;
using System.Diagnostics;
using System.Threading;
using NUnit.Framework;
using Tickstone.Hosting;

namespace Tickstone.Tests.Hosting
{
    public sealed class LifetimeTests
    {
        [Test]
        public void AShutdownWaitsForAFrameOnAnotherThreadAndThenHandlesFail()
        {
            using var session = new Session(SessionTests.Options(SessionMode.Host, localClients: 1));
            World world = session.Focus.World;
            using var snapshot = new Snapshot();
            using var isInFrame = new ManualResetEventSlim();
            bool hasFinished = false;
            world.SetTimer(Timing.After(1), world, own =>
            {
                isInFrame.Set();
                SpinWait.SpinUntil(() => session.Peers[1].World.IsDisposed, TimeSpan.FromSeconds(30));
                hasFinished = own.IsAlive(own.Spawn());
            });
            var frame = new Thread(() => world.Tick());
            frame.Start();
            Assert.IsTrue(isInFrame.Wait(TimeSpan.FromSeconds(30)));

            TickstoneRuntime.Shutdown();
            frame.Join();
            Assert.AreEqual((true, 0), (hasFinished, TickstoneRuntime.WorldCount));
            Assert.Throws<ObjectDisposedException>(() => world.Spawn());
            Assert.Throws<ObjectDisposedException>(() => session.Server!.Kick(2));
            Assert.AreEqual(ErrorKind.InvalidHandle, Assert.Throws<TickstoneException>(() => snapshot.WriteDelta(null, new byte[99])).Kind);
        }

        [Test]
        public void ThreadsEndWithTheirWorlds()
        {
            static int Threads()
            {
                using var process = Process.GetCurrentProcess();
                return process.Threads.Count;
            }

            int before = Threads();
            for (int round = 0; round < 50; round++)
            {
                using var world = new World(new WorldOptions { Threads = 4, Systems = _ => false, Components = _ => false });
                world.AddSystem(new Drift());
                world.Instantiate(world.Spawn(default(Prefab), default(Position)), new Entity[10_000]);
                world.Tick();
            }

            // The runtime starts a few threads of its own when it likes.
            Assert.Less(Threads(), before + 20);
        }

        [Test]
        public void AnUnloadedDomainGivesBackItsPort()
        {
            if (Type.GetType("Mono.Runtime") == null)
            {
                Assert.Ignore("Only Mono has more than one domain.");
            }

            int port = 0;
            for (int round = 0; round < 3; round++)
            {
                AppDomain domain = AppDomain.CreateDomain("Scripts");

                // .NET Standard does not declare this method.
                var scripts = (Scripts)typeof(AppDomain).GetMethod("CreateInstanceFromAndUnwrap", new[] { typeof(string), typeof(string) })!
                    .Invoke(domain, new object[] { typeof(Scripts).Assembly.Location, typeof(Scripts).FullName! })!;
                int taken = scripts.StartAndForget(port);
                Assert.AreEqual(round == 0 ? taken : port, taken);
                port = taken;
                AppDomain.Unload(domain);
            }
        }

        public sealed class Scripts : MarshalByRefObject
        {
            public int StartAndForget(int port)
            {
                var world = new World(new WorldOptions { Threads = 2, Systems = _ => false, Components = _ => false });
                world.AddSystem(new Drift());
                world.Instantiate(world.Spawn(default(Prefab), default(Position)), new Entity[10_000]);
                Server server = world.StartServer(new ServerOptions { Address = $"127.0.0.1:{port}", OpenForDevelopment = true });
                world.Tick();
                return server.Port;
            }
        }
    }

    [EcsSystem(Parallel = true, Manual = true)]
    public sealed partial class Drift
    {
        private void Each(ref Position position) => position.Value.X++;
    }
}
