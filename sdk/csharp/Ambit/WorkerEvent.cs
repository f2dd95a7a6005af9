using System;
using static Ambit.Native;

namespace Ambit;

/// <summary>docs/worker-library.md says which members each type uses. Text, spans and claims can be read until the next event is.</summary>
public readonly unsafe struct WorkerEvent
{
    private readonly Worker worker;
    private readonly Lease lease;
    private readonly ambit_worker_event_t raw;

    internal WorkerEvent(Worker worker, Lease lease, in ambit_worker_event_t raw) => (this.worker, this.lease, this.raw) = (worker, lease, raw);

    public WorkerEventType Type => raw.type;
    public ErrorCode Error => (ErrorCode)raw.error;
    public string Peer => lease.Text(raw.peer);
    public string Text => lease.Text(raw.text);
    public ulong Player => raw.player;
    public ulong Entity => raw.entity;
    public long TimeNs => raw.time_ns;
    public uint Input => raw.input;
    public bool Moved => raw.moved;
    public bool Trusted => raw.trusted;
    public bool Permanent => raw.permanent;
    public ReadOnlySpan<byte> Data => lease.Span(raw.data, raw.data_size);
    /// <summary>Parents before children.</summary>
    public ReadOnlySpan<ulong> Family => lease.Span(raw.family, raw.family_count);
    public ReadOnlySpan<RewoundEntity> Rewound => lease.Span(raw.rewound, raw.rewound_count);

    public string World
    {
        get
        {
            lease.Check();
            return worker.WorldName(raw.world);
        }
    }

    /// <summary>A copy, or null if the event has none.</summary>
    public Claims? GetClaims() => Claims.From(Live().claims);

    /// <summary>For a rewind that comes later.</summary>
    public KeptInput Keep() => new(Live(), World);

    /// <summary>False unless the event holds this input or message.</summary>
    public bool TryRead<T>(SchemaItem<T> item, out T value)
    {
        ambit_worker_event_t live = Live();
        value = default!;
        if (ambit_worker_event_key(worker.Handle, &live) != Arguments.Required(item, nameof(item)).Key)
            return false;
        fixed (byte* memory = item.Room())
            return item.Unpack(ambit_worker_read_value(worker.Handle, &live, item.Key, memory, item.Size) != 0, memory, out value);
    }

    internal ambit_worker_event_t Live()
    {
        lease.Check();
        return raw;
    }
}

/// <summary>Takes a worker's events in a <c>foreach</c>, without allocating.</summary>
public struct WorkerEvents
{
    private readonly Worker worker;
    private WorkerEvent current;

    internal WorkerEvents(Worker worker) => this.worker = worker;

    public readonly WorkerEvent Current => current;

    public readonly WorkerEvents GetEnumerator() => this;

    public bool MoveNext() => worker.TryReadEvent(out current);
}
