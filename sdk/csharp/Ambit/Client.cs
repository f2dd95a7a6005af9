using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

/// <summary>One player's view of a world. Use it from one thread at a time. Only Wait, Flush and closing block.</summary>
public sealed unsafe partial class Client : IDisposable
{
    private readonly ClientHandle handle;
    private readonly Lender eventMemory, frameMemory, inputMemory;
    private bool hasEnded;

    /// <summary>Starts to connect, with a token from the game's backend.</summary>
    public Client(ReadOnlySpan<byte> token, ClientOptions? options = null)
    {
        eventMemory = new(this, "an event's data lives until its client is polled, flushed or disposed");
        frameMemory = new(this, "a frame lives until its client draws again or is disposed");
        inputMemory = new(this, "unapplied inputs live until the next input, or the next call that asks for them");
        options ??= new ClientOptions();
        ambit_client_options_t raw = options.WithoutPointers();
        handle = new ClientHandle(options.Log);
        fixed (byte* pinnedToken = token, bytes = options.Schema?.Descriptor)
        {
            var descriptor = new ambit_descriptor_t { bytes = bytes, size = (nuint)(options.Schema?.Descriptor.Length ?? 0) };
            raw.token = pinnedToken;
            raw.token_size = (uint)token.Length;
            raw.schema = options.Schema == null ? null : &descriptor;
            raw.log = LoggingHandle.LogPointer;
            raw.log_context = handle.LogContext;
            IntPtr opened = IntPtr.Zero;
            handle.Adopt(ambit_client_open(&raw, &opened), opened);
        }
    }

    public ClientState State => ambit_client_state(Handle);
    /// <summary>Why the client closed, needs a token or is resuming; else empty.</summary>
    public string Reason => Utf8.Read(ambit_client_reason(Handle));

    public ClientStats Stats
    {
        get
        {
            var stats = new ClientStats { size = (uint)sizeof(ClientStats) };
            Check(ambit_client_get_stats(Handle, &stats));
            return stats;
        }
    }

    internal ClientHandle Handle => handle.IsClosed ? throw new ObjectDisposedException(nameof(Client)) : handle;

    /// <summary>Waits a little for unconfirmed messages, tells the gateway that the player has quit, and frees everything.</summary>
    public void Dispose()
    {
        eventMemory.Recall();
        frameMemory.Recall();
        inputMemory.Recall();
        handle.Dispose();
        handle.DeliverLog();
    }

    /// <summary>As <see cref="Dispose"/>, but throws if a message may not have arrived.</summary>
    public void Close()
    {
        Dispose();
        AmbitException.Check(handle.CloseResult);
    }

    /// <summary>Reads what has arrived and sends what is due. Call it every frame, and at least every 100 ms.
    /// The poll that finds the client closed returns, so that the last events can be read. Later ones throw.</summary>
    public void Poll()
    {
        eventMemory.Recall();
        int result = ambit_client_poll(Handle);
        handle.DeliverLog();
        if (result < 0 && hasEnded)
            throw new AmbitException((ErrorCode)result, Reason);
        hasEnded = result < 0;
    }

    /// <summary>Sleeps until a poll has something to do, or the time is up.</summary>
    public void Wait(TimeSpan timeout) => ambit_client_wait(Handle, Milliseconds(timeout));

    /// <summary>Takes the queued events, in a <c>foreach</c>. Skip types that you do not know.</summary>
    public ClientEvents ReadEvents() => new(this);

    public bool TryReadEvent(out ClientEvent next)
    {
        ambit_client_event_t raw = default;
        bool isThere = ambit_client_next_event(Handle, &raw) != 0;
        next = isThere ? new ClientEvent(this, eventMemory.Lend(), raw) : default;
        return isThere;
    }

    /// <summary>Logs in with a new token, and keeps the view.</summary>
    public void SetToken(ReadOnlySpan<byte> token)
    {
        fixed (byte* bytes = token)
            Check(ambit_client_set_token(Handle, bytes, (nuint)token.Length));
    }

    public void SimulateNetwork(SimulatedNetwork network) => Check(ambit_client_simulate_network(Handle, &network));

    /// <summary>Replaces all the foci, in absolute coordinates.</summary>
    public void SetFoci(ReadOnlySpan<Focus> foci)
    {
        fixed (Focus* pinned = foci)
            Check(ambit_client_set_foci(Handle, pinned, (nuint)foci.Length));
    }

    public void SetFoci(ReadOnlySpan<NarrowFocus> foci)
    {
        fixed (byte* memory = NarrowFocus.RoomFor(foci))
            Check(ambit_client_set_narrow_foci(Handle, NarrowFocus.Pack(foci, memory), (nuint)foci.Length));
    }

    private int Check(int result)
    {
        handle.DeliverLog();
        return AmbitException.Check(result);
    }
}
