using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Ambit;
using SampleSchema;
using static Checks.Expect;

namespace Checks
{
    /// <summary>A worker and a client in one loop, through a gateway whose world has yaws.</summary>
    internal sealed class Game : IDisposable
    {
        private const ulong Me = 7, Bot = 100, Door = 101, Rock = 102;
        private static readonly Vec3 Moon = new(384400000, 0, 384400000);

        private readonly Worker worker;
        private readonly Client client;
        private readonly RecordedScene scene = new();
        private readonly List<string> log = new();
        private Action<WorkerEvent>? onWorker;
        private Action<ClientEvent>? onClient;

        private Game(string workers, string clients)
        {
            worker = new Worker(new() { Gateways = workers, Secret = Tokens.DevSecret, Name = "sharp", Schema = Protocol.Schema, MaxRewindSeconds = 5 });
            Until(() => worker.Status.Linked == 1, withClient: false);
            var claims = new Claims { Player = Me, Start = Moon, Groups = new ulong[] { 5 }, Data = new byte[] { 1, 2 }, Counts = true };
            client = new Client(Tokens.Make(Tokens.DevKey, clients, claims), new() { Schema = Protocol.Schema, SilenceSeconds = 5, Log = (_, line) => log.Add(line) });
        }

        public static void Run(string workers, string clients)
        {
            Handedness.Run();
            Mistakes.Run(workers, clients);
            UnityView.AHandlerMayConnectAgain(clients);
            using var game = new Game(workers, clients);
            game.ClaimsReachTheWorker();
            game.TheSceneIsMirroredAroundTheOrigin();
            game.ChangedPartsAndRawBytesArrive();
            game.AShotIsRewoundNowOrLater();
            game.ASteadyFrameAllocatesNothing();
            game.RulesFociAndOccludersDecideTheView();
            game.TheOriginFollowsTheAvatar();
            game.AKickClosesTheClient();
            Console.WriteLine($"{Passed} checks passed");
        }

        public void Dispose()
        {
            client.Dispose();
            worker.Dispose();
        }

        private void ClaimsReachTheWorker()
        {
            Claims? claims = null;
            WorkerEvent joined = default;
            onWorker = e => (joined, claims) = e.Type == WorkerEventType.PlayerJoined ? (e, e.GetClaims()) : (joined, claims);
            Until(() => claims != null);
            Equal((claims!.Player, claims.World, claims.Start, claims.Groups[0], claims.Data[1], claims.Counts), (Me, "default", Moon, 5ul, (byte)2, true));
            Throws<InvalidOperationException>(() => joined.GetClaims(), "lives until");
            Equal((worker.Name, worker.GetTerms()?.Rotation), ("sharp", RotationKind.Yaw));
            worker.Spawn(new[] { Me, Bot, Door }, new[] { Kinds.Player, Kinds.Bot, Kinds.Door },
                new[] { new Pose3(Moon), new Pose3(Moon + new Vec3(0.25, 0, -20), Rotation.Look(MathF.PI / 2)), new Pose3(Moon + new Vec3(9, 0, 0)) });
            worker.Spawn(Rock, Kinds.Rock + 7, new Pose3(Moon + new Vec3(0, 0, 20)));
            worker.SetAvatar(Me, Me);
            worker.SetMany<int>(new[] { Me, Bot }, Fields.Phase, new[] { 3, 200 });
            worker.SetSampled(new[] { Rock }, 5, new byte[] { 9 }); // the index of Phase, which a rock lacks
            Until(() => client.EntityCount == 4 && client.World?.Avatar == Me);
            True(worker.TryGetPlayer(Me, out ulong avatar, out bool isConnected) && avatar == Me && isConnected);
            Equal((client.World?.Name, worker.WorldOf(Bot), worker.WorldOf(9)), ("default", "default", null));
        }

        private void TheSceneIsMirroredAroundTheOrigin()
        {
            Until(() => scene.Find(Bot) != null && scene.Find(Rock) != null && scene.Origin.X > 0);
            Shown bot = scene.Find(Bot)!, me = scene.Find(Me)!;
            Near(bot.Position.X - me.Position.X, 0.25);
            Near(bot.Position.Z - me.Position.Z, 20);
            Near(bot.Turn.Y * bot.Turn.W, -0.5);
            Equal(scene.Find(Rock)!.Kind, (ushort)1007);
            True(!log.Any(line => line.Contains("above 255")), string.Join("; ", log));
            True(client.TryDraw(Bot, Fields.Phase, out int phase) && phase == 200);
            True(client.TryDrawField(Bot, 5, out Blend blend) && blend.From[0] == 200);
            Frame stale = client.Draw(Me, wantAbsolute: true);
            Near(stale.Absolute[stale.Ids.IndexOf(Bot)].Position.Z, Moon.Z - 20);
            client.Draw(Me);
            Throws<InvalidOperationException>(() => _ = stale.Render, "draws again");
            Equal(client.CopyPoses(new ulong[9], new Pose3[9]), 4);
            Fails(ErrorCode.Capacity, "", () => client.CopyPoses(new ulong[1], new Pose3[1]));

            Shown door = scene.Find(Door)!;
            worker.SetKind(Door, Kinds.Crate);
            Until(() => door.IsRemoved && scene.Find(Door)?.Kind == Kinds.Crate);
        }

        private void ChangedPartsAndRawBytesArrive()
        {
            var slots = new Slot[40];
            slots[39].Count = 1;
            worker.Set(Me, Fields.Inventory, slots);
            worker.Set(Bot, Fields.Orders, new() { [ulong.MaxValue] = new Slot { Count = 4 } }, group: 5);
            Until(() => client.TryGet(Me, Fields.Inventory, out _) && client.TryGet(Bot, Fields.Orders, out var orders) && orders[ulong.MaxValue].Count == 4);

            (bool Third, bool Twentieth, Weapon Item)? change = null;
            ClientEvent kept = default;
            onClient = e =>
            {
                if (e.TryRead(Fields.Inventory, out Slot[] now))
                    (kept, change) = (e, (e.Changed(Fields.Inventory, stackalloc uint[] { 3 }), e.Changed(Fields.Inventory, stackalloc uint[] { 20 }), now[3].Item));
            };
            slots[3].Item = Weapon.Rifle;
            worker.Set(Me, Fields.Inventory, slots);
            Until(() => change != null);
            Equal(change, (true, false, Weapon.Rifle));
            client.Poll();
            Throws<InvalidOperationException>(() => _ = kept.Data, "polled");

            onWorker = e =>
            {
                if (e.Type == WorkerEventType.Message)
                    worker.Emit(Recipients.ViewersOf(Bot), 555, e.Data);
            };
            string? echo = null;
            onClient = e => echo = e.Type == ClientEventType.Event ? $"{e.Entity} {e.Number} {Json.Hex(e.Data.ToArray())}" : echo;
            client.SendMessage(new byte[] { Limits.RawId, 0xab });
            Equal(client.UnconfirmedCount, 1);
            Until(() => echo != null);
            Equal(echo, "100 555 00ab");
        }

        private void AShotIsRewoundNowOrLater()
        {
            KeptInput? kept = null;
            var answers = new List<(RewoundEntity Entity, int Bytes)>();
            onWorker = e =>
            {
                if (e.TryRead(Inputs.Move, out MoveInput move) && move.Jump)
                {
                    kept = e.Keep();
                    worker.Rewind(e);
                }
                else if (e.Type == WorkerEventType.Rewound)
                    answers.Add((e.Rewound[0], e.Data.Length));
            };
            client.Draw(Me);
            uint number = client.Shoot(Inputs.Move, new() { Jump = true }, stackalloc ulong[] { Bot });
            UnappliedInputs unapplied = client.Unapplied();
            True(unapplied.MoveNext() && unapplied.Current.Number == number && unapplied.Current.TryRead(Inputs.Move, out MoveInput sent) && sent.Jump);
            Until(() => answers.Count == 1);
            worker.Rewind(kept!, new RewindQuery { Center = Moon + new Vec3(0, 0, 20), RadiusMeters = 1, Data = new byte[3] });
            Until(() => answers.Count == 2);
            Equal((answers[0].Entity.Id, answers[1].Entity.Id, answers[1].Entity.Kind, answers[1].Bytes), (Bot, Rock, 1007u, 3));
            True(answers[0].Entity.TryGet(Fields.Phase, out int phase) && phase == 200 && !answers[1].Entity.TryGet(Fields.Phase, out _));
            True(answers[1].Entity.TryGetField(5, out Blend raw) && raw.From[0] == 9);
        }

        private void ASteadyFrameAllocatesNothing()
        {
            int hits = 0;
            onWorker = e =>
            {
                if (e.TryRead(Inputs.Move, out MoveInput move))
                    worker.Emit(Recipients.Player(e.Player, e.World), Events.Hit, new() { Victim = Bot, With = move.Weapon });
            };
            onClient = e => hits += e.TryRead(Events.Hit, out HitEvent hit) && hit.With == Weapon.Rifle ? 1 : 0;
            long PlayUntil(int enough)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int frame = 0; hits < enough; frame++)
                {
                    worker.Move(Bot, new Pose3(Moon + new Vec3(frame % 2 * 0.1, 0, -20)));
                    worker.Set(Bot, Fields.Health, frame % 100);
                    client.Send(Inputs.Move, new() { Weapon = Weapon.Rifle });
                    foreach (UnappliedInput input in client.Unapplied())
                        input.TryRead(Inputs.Move, out _);
                    Step(withClient: true);
                    client.TryGet(Bot, Fields.Health, out _);
                    client.TryDraw(Bot, Fields.Phase, out _);
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }
            PlayUntil(20);
            Equal(PlayUntil(60), 0);
        }

        private void RulesFociAndOccludersDecideTheView()
        {
            (onWorker, onClient) = (null, null);
            bool Sees(ulong id) => client.TryGetEntity(id, out _);
            ushort[] rocks = { Kinds.Rock + 7 };
            worker.SetKindRules(rocks, new() { RangeMeters = 5 }, new[] { new Tier(2, 2), new Tier(3, 4) });
            Until(() => !Sees(Rock) && scene.Find(Rock) == null);
            worker.SetKindRules(rocks, new() { NeedsSight = true });
            Until(() => Sees(Rock));
            Vec3f[] corners = { new(-900, -900, 0), new(900, -900, 0), new(0, 900, 0) };
            worker.SetOccluder(1, Occluder.Mesh(Moon + new Vec3(0, 0, 10), corners, new uint[] { 0, 1, 2 }));
            worker.SetOccluder(2, Occluder.Heights(Moon - new Vec3(0, 50, 0), new float[6], 3, 1));
            worker.SetOccluder(3, Occluder.Box(Moon + new Vec3(60, 0, 0), new Vec3f(1, 1, 1)));
            Until(() => !Sees(Rock));
            worker.OpenOccluder(1, true);
            Until(() => Sees(Rock));
            worker.ClearOccluders();

            client.SetFoci(new[] { new NarrowFocus { Focus = Focus.Follow(0, 50), HalfAngleRadians = 0.3, Direction = new Vec3(0, 0, -1) },
                new NarrowFocus { Focus = Focus.Follow(0, 50), Kinds = new[] { Kinds.Crate } } });
            Until(() => !Sees(Rock) && Sees(Bot) && Sees(Door));
            client.SetFoci(new[] { Focus.Disc(Moon, 20000) });
            var counts = new CellCount[64];
            Until(() => counts.Take(client.CopyCounts(counts)).Any(count => count.Kind == Kinds.Bot && count.Count == 1));
            client.SetFoci(new[] { Focus.Follow(0, 50) });
        }

        private void TheOriginFollowsTheAvatar()
        {
            Vec3 there = Moon + new Vec3(3000, 0, 5000), origin = scene.Origin;
            scene.Landmark = LeftHanded.ToEngine(Moon, origin);
            worker.Teleport(Me, new Pose3(there));
            Until(() => scene.Origin.Z > origin.Z + 4000);
            Equal(LeftHanded.FromEngine(scene.Landmark, scene.Origin), Moon);
            Near(LeftHanded.FromEngine(scene.Find(Me)!.Position, scene.Origin).Z, there.Z);
        }

        private void AKickClosesTheClient()
        {
            string? reason = null;
            onClient = e => reason = e.Type == ClientEventType.Closed ? e.Text : reason;
            worker.Kick(Me, "fermé");
            Until(() => reason != null);
            True(reason!.Contains("fermé"), reason);
            Fails(ErrorCode.Kicked, "fermé", client.Poll);

            worker.Destroy(new[] { Me, Bot, Door, Rock });
            worker.Retire();
            Until(() => worker.Status.Retirement != Retirement.None, withClient: false);
        }

        private void Until(Func<bool> condition, bool withClient = true, [CallerLineNumber] int line = 0)
        {
            for (var clock = Stopwatch.StartNew(); !condition(); Step(withClient))
                if (clock.Elapsed.TotalSeconds > 30)
                    throw new TimeoutException($"gave up waiting on line {line}");
        }

        private void Step(bool withClient)
        {
            worker.Poll();
            foreach (WorkerEvent e in worker.ReadEvents())
                onWorker?.Invoke(e);
            worker.Commit();
            Thread.Sleep(20);
            if (!withClient)
                return;
            client.Poll();
            foreach (ClientEvent e in client.ReadEvents())
                onClient?.Invoke(e);
            scene.Draw(client);
        }

        private sealed class Shown
        {
            public ushort Kind;
            public Vec3f Position;
            public Rotation Turn;
            public bool IsRemoved;
        }

        private sealed class RecordedScene : LeftHandedScene<Shown>
        {
            public Vec3f Landmark;

            protected override Shown Create(ulong id, ushort kind) => new() { Kind = kind };

            protected override void Place(Shown item, Vec3f position, Rotation quaternion) => (item.Position, item.Turn) = (position, quaternion);

            protected override void Remove(Shown item) => item.IsRemoved = true;

            protected override void Shift(Vec3f offset) => Landmark = new(Landmark.X + offset.X, Landmark.Y + offset.Y, Landmark.Z + offset.Z);
        }
    }
}
