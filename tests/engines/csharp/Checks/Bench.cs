using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Ambit;

namespace Checks
{
    /// <summary>The two jobs of tests/bench/sdks.py.</summary>
    internal static class Bench
    {
        private const int Published = 50000, Drawn = 1000, Row = 224, Warm = 20, Timed = 40, TickMs = 25, ThreadClock = 3;

        public static void Publish(string gateway)
        {
            using var worker = new Worker(new() { Gateways = gateway, Secret = Tokens.DevSecret });
            ulong[] ids = Enumerable.Range(1, Published).Select(id => (ulong)id).ToArray();
            Pose3[] poses = Enumerable.Range(0, Published).Select(i => new Pose3(i % Row * 3, 2000, i / Row * 3)).ToArray();
            worker.Spawn(ids, new ushort[Published], poses);
            var times = new List<long>();
            for (int tick = 0; times.Count < Warm + Timed; tick++)
            {
                ulong before = worker.Status.PosesSentTotal;
                Thread.Sleep(TickMs);
                worker.Poll();
                while (worker.TryReadEvent(out _))
                    continue;
                for (int i = 0; i < Published; i++)
                    poses[i].Position.X += tick / 40 % 2 == 1 ? -0.125 : 0.125;
                long began = CpuNs();
                worker.Move(ids, poses);
                worker.Commit();
                long took = CpuNs() - began;
                worker.Flush(TimeSpan.FromSeconds(10));
                if (worker.Status.PosesSentTotal - before == Published)
                    times.Add(took);
            }
            Json.Print(times.Skip(Warm));
        }

        public static void Draw()
        {
            var all = (ClientEventType[])Enum.GetValues(typeof(ClientEventType));
            using var client = new Client(Tokens.Parse(Console.In.ReadToEnd()), new() { IgnoredEvents = all });
            var times = new List<long>();
            while (times.Count < Warm + Timed)
            {
                Thread.Sleep(TickMs);
                client.Poll();
                long began = CpuNs();
                Frame frame = client.Draw();
                int count = Math.Min(frame.Ids.Length, frame.Render.Length);
                long took = CpuNs() - began;
                if (count == Drawn)
                    times.Add(took);
            }
            Json.Print(times.Skip(Warm));
        }

        private static long CpuNs() =>
            clock_gettime(ThreadClock, out Timespec now) == 0 ? now.Seconds * 1000000000 + now.Nanoseconds : throw new InvalidOperationException("no clock");

        [DllImport("libc")]
        private static extern int clock_gettime(int clock, out Timespec now);

        [StructLayout(LayoutKind.Sequential)]
        private struct Timespec
        {
            public long Seconds, Nanoseconds;
        }
    }
}
