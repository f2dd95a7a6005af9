using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using Ambit;
using SampleSchema;
using static Checks.Expect;

namespace Checks
{
    internal static class Mistakes
    {
        public static void Run(string workers, string clients)
        {
            OpeningNamesItsCause(workers, clients);
            using var worker = new Worker(new() { Gateways = workers, Secret = Tokens.DevSecret, Schema = Protocol.Schema });
            using var client = new Client(Tokens.Make(Tokens.DevKey, clients, new() { Player = 99 }), new() { Schema = Protocol.Schema });
            worker.Spawn(1, Kinds.Bot, default(Pose3));
            WrongArgumentsNameTheirCause(worker, client);
            foreach (IDisposable handle in new IDisposable[] { worker, client })
                EveryCallOfAClosedHandleThrows(handle);
            ALoggerMayThrow(workers);
            AFrameKeepsItsClientFromTheFinalizer(clients);
        }

        private static void OpeningNamesItsCause(string workers, string clients)
        {
            Fails(ErrorCode.Address, "127.0.0.1:tea", () => new Worker(new() { Gateways = "127.0.0.1:tea", Secret = Tokens.DevSecret }).Dispose());
            Fails(ErrorCode.Key, "secret", () => new Worker(new() { Gateways = workers, Secret = "abc" }).Dispose());
            Fails(ErrorCode.Token, "token", () => new Client(new byte[5]).Dispose());
            Throws<AmbitException>(() => new Client(default).Dispose(), "token");
            Fails(ErrorCode.Token, "token", () => Tokens.Parse("tea"));
            Fails(ErrorCode.Key, "key", () => Tokens.Make("abc", clients, new() { Player = 1 }));
            Fails(ErrorCode.Limit, "17 groups", () => Tokens.Make(Tokens.DevKey, clients, new() { Player = 1, Groups = new ulong[17] }));
            Fails(ErrorCode.Limit, "64 bytes", () => Tokens.Make(Tokens.DevKey, clients, new() { Player = 1, World = new string('w', 64) }));
            Fails(ErrorCode.Schema, "", () => new Schema(new byte[3]).KindName(1));
            Equal(Tokens.Make(Tokens.GenerateKey(), clients, new() { Player = 1 }).Length, 2048);
        }

        private static void WrongArgumentsNameTheirCause(Worker worker, Client client)
        {
            Throws<ArgumentException>(() => worker.Move(new ulong[2], new Pose3[1]), "2 ids but 1 poses");
            Throws<ArgumentException>(() => worker.Spawn(2, 0, default(Pose3), "default\0other"), "zero");
            Throws<ArgumentException>(() => Occluder.Mesh(default, new Vec3f[3], new uint[4]), "triangles");
            Throws<ArgumentNullException>(() => worker.Kick(1, null!), "reason");
            Throws<ArgumentOutOfRangeException>(() => client.Wait(TimeSpan.FromSeconds(-1)), "negative");
            Throws<InvalidOperationException>(() => _ = default(Frame).Ids, "did not come");
            Fails(ErrorCode.NotFound, "77", () => worker.Move(77, default));
            Fails(ErrorCode.NotFinite, "", () => worker.Move(1, new Pose3(double.NaN, 0, 0)));
            Fails(ErrorCode.Value, "health is 101", () => worker.Set(1, Fields.Health, 101));
            Fails(ErrorCode.Value, "name has 18 bytes", () => worker.Set(1, Fields.Name, new string('é', 9)));
            Fails(ErrorCode.Value, "array of 40", () => worker.Set(1, Fields.Inventory, new Slot[3]));
            Fails(ErrorCode.Value, "volume", () => client.Send(Messages.Chat, new() { Text = "hi", Volume = 9 }));
            Fails(ErrorCode.Schema, "", () => worker.Set(1, ShopSchema.Fields.Name, "other"));
            Fails(ErrorCode.Limit, "9 tiers", () => worker.SetKindRules(new ushort[1], default, new Tier[9]));
            Fails(ErrorCode.NotConnected, "", () => client.SendInput(new byte[1]));
            Fails(ErrorCode.Capacity, "", () => Fields.Health.Encode(1, default));
        }

        // Reflection cannot pass a span, and those calls reach the handle in the same way.
        private static void EveryCallOfAClosedHandleThrows(IDisposable handle)
        {
            handle.Dispose();
            handle.Dispose();
            string[] harmless = { "Dispose", "Close", "ReadEvents" };
            foreach (MethodInfo method in handle.GetType().GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
            {
                Type[] types = method.GetParameters().Select(each => each.ParameterType).Select(type => type.GetElementType() ?? type).ToArray();
                if (method.IsGenericMethod || harmless.Contains(method.Name) || types.Any(type => type.IsByRefLike || (type.IsClass && type != typeof(string))))
                    continue;
                object?[] arguments = types.Select(type => type == typeof(string) ? "name" : Activator.CreateInstance(type)).ToArray();
                Throws<ObjectDisposedException>(() => method.Invoke(handle, BindingFlags.DoNotWrapExceptions, null, arguments, null), handle.GetType().Name, method.Name);
            }
        }

        private static void AFrameKeepsItsClientFromTheFinalizer(string clients)
        {
            var frames = new List<Frame>();
            var owner = new WeakReference<Client?>(null);
            // On a thread of its own, since Mono takes what is left on a stack for a reference.
            var thread = new Thread(() =>
            {
                var client = new Client(Tokens.Make(Tokens.DevKey, clients, new() { Player = 97 }));
                frames.Add(client.Draw());
                owner.SetTarget(client);
            });
            thread.Start();
            thread.Join();
            GC.Collect();
            True(owner.TryGetTarget(out Client? alive), "the frame's memory is freed");
            alive!.Dispose();
            Throws<InvalidOperationException>(() => _ = frames[0].Ids, "disposed");
        }

        private static void ALoggerMayThrow(string workers)
        {
            Throws<KeyNotFoundException>(() => new Worker(new() { Gateways = workers, Secret = "abc", Log = (_, text) => throw new KeyNotFoundException(text) }).Dispose(), "secret");
        }
    }
}
