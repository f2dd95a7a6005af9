using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

/// <summary>docs/client-library.md says which members each type uses. Data, Text and Changes live until the next poll.</summary>
public readonly unsafe struct ClientEvent
{
    private readonly Client client;
    private readonly Lease lease;
    private readonly ambit_client_event_t raw;

    internal ClientEvent(Client client, Lease lease, in ambit_client_event_t raw) => (this.client, this.lease, this.raw) = (client, lease, raw);

    public ClientEventType Type => raw.type;
    public LeaveCause Cause => raw.cause;
    public ErrorCode Error => (ErrorCode)raw.error;
    public ushort Kind => raw.wide_kind;
    public byte Flags => raw.flags;
    public ulong Entity => raw.entity;
    public ulong Parent => raw.parent;
    public ulong Number => raw.number;
    public long TimeNs => raw.time_ns;
    /// <summary>Relative to the parent, if there is one.</summary>
    public Pose3 Pose => raw.pose;
    public ReadOnlySpan<byte> Data => lease.Span(raw.data, raw.data_size);
    public bool FieldIsGone => raw.type == ClientEventType.Field && raw.data == null;
    public string Text => lease.Text(raw.text);
    public ReadOnlySpan<FieldChange> Changes => lease.Span(raw.changes, raw.change_count);

    /// <summary>Whether the event is about this field or game event. A field may be gone.</summary>
    public bool Is<T>(SchemaItem<T> item)
    {
        ambit_client_event_t live = Live();
        return ambit_client_event_key(client.Handle, &live) == Required(item, nameof(item)).Key;
    }

    /// <summary>False unless the event holds a value of this field or game event.</summary>
    public bool TryRead<T>(SchemaItem<T> item, out T value)
    {
        ambit_client_event_t live = Live();
        value = default!;
        if (!Is(item))
            return false;
        fixed (byte* memory = item.Room())
            return item.Unpack(ambit_client_read_value(client.Handle, &live, item.Key, memory, item.Size) != 0, memory, out value);
    }

    /// <summary>Whether a part of the field may have changed. The path has the places of members and elements, outermost first.</summary>
    public bool Changed<T>(Field<T> field, ReadOnlySpan<uint> path)
    {
        ambit_client_event_t live = Live();
        fixed (uint* places = path)
            return ambit_client_part_changed(client.Handle, &live, Required(field, nameof(field)).Key, places, (nuint)path.Length) != 0;
    }

    private ambit_client_event_t Live()
    {
        lease.Check();
        return raw;
    }
}

/// <summary>Takes a client's events in a <c>foreach</c>, without allocating.</summary>
public struct ClientEvents
{
    private readonly Client client;
    private ClientEvent current;

    internal ClientEvents(Client client) => this.client = client;

    public readonly ClientEvent Current => current;

    public readonly ClientEvents GetEnumerator() => this;

    public bool MoveNext() => client.TryReadEvent(out current);
}
