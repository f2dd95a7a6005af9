using System;
using System.Collections.Generic;
using System.Threading;
using Ambit;
using ShopSchema;

namespace Checks
{
    /// <summary>The two ends of tests/engines/shop.py.</summary>
    internal static class Shop
    {
        private const ulong Stall = 1000;
        private const double Moon = 384400000;

        public static void Serve(string gateways)
        {
            using var worker = new Worker(new() { Gateways = gateways, Secret = Tokens.DevSecret, Schema = Protocol.Schema });
            worker.Spawn(Stall, Kinds.Stall, new Pose3(Moon + 10.25, 0, 5));
            worker.Set(Stall, Fields.Name, "Crêpes");
            worker.Set(Stall, Fields.Phase, 0.625);
            for (; ; Thread.Sleep(20))
            {
                worker.Poll();
                foreach (WorkerEvent e in worker.ReadEvents())
                    Handle(worker, e);
                worker.Commit();
            }
        }

        private static void Handle(Worker worker, in WorkerEvent e)
        {
            if (e.Type == WorkerEventType.PlayerJoined)
            {
                worker.Spawn(e.Player, Kinds.Shopper, new Pose3(Moon, 0, 0));
                worker.SetAvatar(e.Player, e.Player);
            }
            else if (e.TryRead(Inputs.Walk, out WalkInput walk) && worker.TryGetEntity(e.Entity, out WorkerEntity shopper))
                worker.Move(e.Entity, new Pose3(shopper.Pose.Position + new Vec3(walk.Metres, 0, 0)));
            else if (e.TryRead(Messages.Buy, out BuyMessage buy))
            {
                worker.Set(e.Player, Fields.Purchases, buy.Number);
                worker.Emit(Recipients.Player(e.Player), Events.Receipt, new() { Number = buy.Number, Item = buy.Item });
            }
        }

        public static void Visit()
        {
            using var client = new Client(Tokens.Parse(Console.In.ReadToEnd()), new() { Schema = Protocol.Schema });
            var receipts = new List<int>();
            var items = new HashSet<string>();
            int sent = 0, last = int.MaxValue;

            void Step()
            {
                Thread.Sleep(10);
                client.Poll();
                foreach (ClientEvent e in client.ReadEvents())
                {
                    if (e.Type == ClientEventType.Resumed && last == int.MaxValue)
                        last = sent + 21;
                    if (!e.TryRead(Events.Receipt, out ReceiptEvent receipt))
                        continue;
                    receipts.Add(receipt.Number);
                    items.Add(receipt.Item);
                    if (receipts.Count == 20)
                        Json.Print(new { halfway = true });
                }
            }

            ClientEntity stall, avatar;
            while (!client.TryGetEntity(Stall, out stall) || !client.TryGetEntity(client.World?.Avatar ?? 0, out avatar))
                Step();
            client.TryGet(Stall, Fields.Name, out string name);
            client.TryGet(Stall, Fields.Phase, out double phase);
            Vec3 at = stall.Absolute.Position;
            Json.Print(new { kind = (int)stall.Kind, position = new[] { at.X, at.Y, at.Z }, name, phase });

            client.Send(Inputs.Walk, new() { Metres = 3 });
            for (; receipts.Count < last; Step())
                if (sent < last)
                    client.Send(Messages.Buy, new() { Number = ++sent, Item = "tea" });
            client.TryGet(avatar.Id, Fields.Purchases, out int purchases);
            client.TryGetEntity(avatar.Id, out avatar);
            Json.Print(new { sent, receipts, items, purchases, avatar_x = avatar.Absolute.Position.X });
            client.Close();
        }
    }
}
