using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

/// <summary>Publishes entities and serves players through a fleet of gateways. Use it from one thread at a time.
/// Only Wait and Flush block. Wherever a world is named, null means the world of the options.</summary>
public sealed unsafe partial class Worker : IDisposable
{
    private readonly WorkerHandle handle;
    private readonly Lender eventMemory;
    private string latestWorld = "";

    /// <summary>Succeeds whether or not a gateway is there. Polls make the links, and make them again.</summary>
    public Worker(WorkerOptions options)
    {
        eventMemory = new(this, "an event's data lives until the next event is read, or its worker is disposed");
        handle = new WorkerHandle(Required(options, nameof(options)).Log);
        options.WhilePinned(world => options.Open(handle, world));
    }

    public string Name => Utf8.Read(ambit_worker_name(Handle));
    /// <summary>Unix time as read at the start, plus the monotonic time since.</summary>
    public long TimeNs => ambit_worker_time_ns(Handle);
    /// <summary>The cause of the error in <see cref="Status"/>.</summary>
    public string StatusText => Utf8.Read(Status.error_text);

    public WorkerStatus Status
    {
        get
        {
            var status = new WorkerStatus { size = (uint)sizeof(WorkerStatus) };
            AmbitException.Check(ambit_worker_get_status(Handle, &status));
            return status;
        }
    }

    internal WorkerHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Worker)) : handle;

    /// <summary>Gateways keep the entities for their worker_grace setting.</summary>
    public void Dispose()
    {
        eventMemory.Recall();
        handle.Dispose();
        handle.DeliverLog();
    }

    /// <summary>Serves one more world. For one that is declared already it changes the area, and nothing else.</summary>
    public void Declare(WorldOptions world) => Check(Required(world, nameof(world)).WhilePinned(DeclarePinned));

    public void SetSecret(string secret) => Check(ambit_worker_set_secret(Handle, Whole(Required(secret, nameof(secret)))));

    /// <summary>A world's settings, as agreed with the gateways. Null until the first link.</summary>
    public WorkerTerms? GetTerms(string? world = null)
    {
        var terms = new WorkerTerms { size = (uint)sizeof(WorkerTerms) };
        int result = ambit_worker_get_terms(Handle, Whole(world), &terms);
        return result != (int)ErrorCode.NotConnected && AmbitException.Check(result) >= 0 ? terms : null;
    }

    /// <summary>Reads and writes the links, and queues events. Call it at least once a second.</summary>
    public void Poll()
    {
        ambit_worker_poll(Handle);
        handle.DeliverLog();
    }

    /// <summary>Sleeps until a gateway sends something, an event is ready or the time is up, and polls.</summary>
    public void Wait(TimeSpan timeout)
    {
        ambit_worker_wait(Handle, Milliseconds(timeout));
        handle.DeliverLog();
    }

    /// <summary>Publishes every change since the last commit as one tick. 0 means <see cref="TimeNs"/>.</summary>
    public void Commit(long timeNs = 0) => Check(ambit_worker_commit(Handle, timeNs));

    /// <summary>Polls until all that was committed is written to the gateways, and every handover is answered.</summary>
    public void Flush(TimeSpan timeout) => Check(ambit_worker_flush(Handle, Milliseconds(timeout)));

    /// <summary>Takes the queued events, in a <c>foreach</c>. Do so every tick: no player is seated until you do.</summary>
    public WorkerEvents ReadEvents() => new(this);

    public bool TryReadEvent(out WorkerEvent next)
    {
        ambit_worker_event_t raw = default;
        eventMemory.Recall();
        bool isThere = ambit_worker_next_event(Handle, &raw) != 0;
        next = isThere ? new WorkerEvent(this, eventMemory.Lend(), raw) : default;
        return isThere;
    }

    /// <summary>Gives a root entity, its descendants and their seats to the worker of that name.</summary>
    public void HandOver(ulong id, string to, ReadOnlySpan<byte> data = default)
    {
        fixed (byte* bytes = data)
            Check(ambit_worker_hand_over(Handle, id, Whole(Required(to, nameof(to))), bytes, (nuint)data.Length));
    }

    /// <summary>A kept entity is never handed over by area.</summary>
    public void Keep(ulong id, bool keep = true) => Check(ambit_worker_keep(Handle, id, Flag(keep)));

    /// <summary>Asks for a trusted client's token. A Token event answers.</summary>
    public void RequestToken(string? world = null) => Check(ambit_worker_request_token(Handle, Whole(world)));

    /// <summary>Starts to hand everything to other workers. Go on ticking until the Retired event.</summary>
    public void Retire(string? successor = null) => Check(ambit_worker_retire(Handle, Whole(successor)));

    internal string WorldName(byte* name) => Utf8.Read(name, ref latestWorld);

    private static byte Flag(bool value) => (byte)(value ? 1 : 0);

    private int DeclarePinned(ambit_worker_world_t world) => ambit_worker_declare(Handle, &world);

    /// <summary>Not for calls that take a const worker, which leave the error text as it was.</summary>
    private void Check(int result)
    {
        string? cause = result < 0 ? Utf8.Read(ambit_worker_error_text(Handle)) : null;
        handle.DeliverLog();
        if (result < 0)
            throw new AmbitException((ErrorCode)result, cause);
    }
}
