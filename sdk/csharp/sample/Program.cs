using Ambit;
using PlazaSchema;

var tick = TimeSpan.FromMilliseconds(50);
if (args is ["serve", var workerAddress])
    Serve(workerAddress);
else if (args is ["play", var clientAddress, var player, var name])
    Play(clientAddress, ulong.Parse(player), name);
else
    Console.WriteLine("Give: serve ADDRESS, or play ADDRESS PLAYER NAME");

void Serve(string gateways)
{
    using var worker = new Worker(new() { Gateways = gateways, Secret = Tokens.DevSecret, Schema = Protocol.Schema });
    while (true)
    {
        worker.Poll();
        foreach (WorkerEvent e in worker.ReadEvents())
        {
            if (e.Type == WorkerEventType.PlayerJoined)
            {
                worker.Spawn(e.Player, Kinds.Walker, new Pose3(e.Player % 10, 0, 0));
                worker.SetAvatar(e.Player, e.Player);
            }
            else if (e.Type == WorkerEventType.PlayerLeft)
                worker.Destroy(e.Entity);
            else if (e.TryRead(Messages.Introduce, out var introduction))
                worker.Set(e.Player, Fields.Name, introduction.Name);
        }
        worker.Commit();
        Thread.Sleep(tick);
    }
}

void Play(string gateway, ulong player, string name)
{
    // In a real game the backend makes the token, and the key never leaves it.
    byte[] token = Tokens.Make(Tokens.DevKey, gateway, new Claims { Player = player });
    using var client = new Client(token, new() { Schema = Protocol.Schema });
    while (true)
    {
        client.Wait(tick);
        client.Poll();
        foreach (ClientEvent e in client.ReadEvents())
        {
            if (e.Type == ClientEventType.Seat && e.Entity != 0)
                client.Send(Messages.Introduce, new() { Name = name });
            else if (e.Entity != player && e.TryRead(Fields.Name, out var other) && client.TryGetEntity(e.Entity, out var entity))
                Console.WriteLine($"{name} sees {other} at x = {entity.Absolute.Position.X:0}");
        }
    }
}
