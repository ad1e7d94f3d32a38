using System;
using System.Collections.Generic;
using NUnit.Framework;

namespace Tickstone.Tests.Ecs
{
    public sealed class TimerTests : WorldFixture
    {
        private readonly List<string> log = new List<string>();

        [Test]
        public void PayloadsAndCallbacksFireInTheOrderSetAndCanCancelEachOther()
        {
            TimerId doomed = default;
            World.OnTimer<InTable>((payload, _) => log.Add($"{payload.Value} at {World.Time.Tick}"));
            World.SetTimer(Timing.After(2), new InTable { Value = 1 });
            World.SetTimer(Timing.After(2), log, lines => lines.Add($"cancelled: {World.CancelTimer(doomed)}"));
            doomed = World.SetTimer(Timing.After(2), new InTable { Value = 2 });
            TimerId looping = World.SetTimer(Timing.Every(World.TicksIn(0.05)).AtOnce(), new InTable { Value = 3 });
            World.Tick(4);
            Assert.AreEqual(2, World.TimerTicksLeft(looping));
            World.SetTimerInterval(looping, 1);
            World.Tick();
            Assert.AreEqual(new[] { "3 at 1", "1 at 2", "cancelled: True", "3 at 3", "3 at 5" }, log);
            Assert.AreEqual((false, true), (World.IsTimerActive(doomed), World.IsTimerActive(looping)));
            Assert.AreEqual(1, World.CountTimers());
            Refused(ErrorKind.InvalidArgument, "AtOnce", () => Timing.After(0));
        }

        [Test]
        public void ATimerDiesWithItsOwner()
        {
            Entity kept = World.Spawn(), lost = World.Spawn();
            World.OnTimer<Marked>((_, due) => log.Add($"{due.Owner == kept}"));
            World.SetTimer(Timing.After(1).OwnedBy(kept), default(Marked));
            World.SetTimer(Timing.After(1).OwnedBy(lost), log, lines => lines.Add("lost"));
            World.Destroy(lost);
            World.Tick(2);
            Assert.AreEqual(new[] { "True" }, log);
        }

        [Test]
        public void ARestoreKeepsPayloadTimersAndCancelsCallbacks()
        {
            World.OnTimer<InTable>((payload, _) => log.Add($"{payload.Value}"));
            TimerId timer = World.SetTimer(Timing.After(5), new InTable { Value = 8 });
            World.SetTimer(Timing.After(5), log, lines => lines.Add("callback"));
            byte[] save = World.Save();
            World.CancelTimer(timer);
            World.Restore(save);
            World.Tick(5);
            Assert.AreEqual(new[] { "8" }, log);
        }

        [Test]
        public void AnExceptionInOneHandlerLetsTheOthersFire()
        {
            World.SetTimer(Timing.After(1), log, _ => throw new InvalidOperationException());
            World.SetTimer(Timing.After(1), log, lines => lines.Add("fired"));
            Assert.Throws<InvalidOperationException>(() => World.Tick());
            Assert.AreEqual(new[] { "fired" }, log);
        }

        [Test]
        public void CallbacksMakeNoGarbage()
        {
            int[] count = { 0 };
            long garbage = Garbage(() =>
            {
                for (int round = 0; round < 200; round++)
                {
                    World.SetTimer(Timing.After(3), count, static counter => counter[0]++);
                    World.Tick();
                }
            });
            Assert.AreEqual((0L, 398), (garbage, count[0]));
        }
    }
}
