using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

// Entity 0 is the avatar for an input, and the holder of the seat for a message.
public sealed unsafe partial class Client
{
    /// <summary>How many messages no worker is known to have yet.</summary>
    public int UnconfirmedCount => (int)ambit_client_unconfirmed(Handle, null, 0);

    /// <summary>Returns the input's number, which comes back in Control events.</summary>
    public uint Send<T>(Input<T> input, T value, ulong entity = 0)
    {
        fixed (byte* memory = Required(input, nameof(input)).Pack(value))
            return CheckInput(ambit_client_send_input_value(Handle, entity, input.Key, memory, input.Size));
    }

    /// <summary>An input that also says how the latest frame drew the targets, so that the worker can rewind them.
    /// Without targets, the library picks up to <paramref name="nearest"/> moving entities.</summary>
    public uint Shoot<T>(Input<T> input, T value, ReadOnlySpan<ulong> targets = default, uint nearest = 0, ulong entity = 0)
    {
        nuint count = targets.IsEmpty ? nearest : (uint)targets.Length;
        fixed (byte* memory = Required(input, nameof(input)).Pack(value))
        fixed (ulong* ids = targets)
            return CheckInput(ambit_client_send_shot_value(Handle, entity, input.Key, memory, input.Size, ids, count));
    }

    /// <summary>Queues a message. It arrives once and in order, or else a MessageLost event names it.</summary>
    public void Send<T>(Message<T> message, T value, ulong entity = 0)
    {
        fixed (byte* memory = Required(message, nameof(message)).Pack(value))
            CheckValue(ambit_client_send_message_value(Handle, entity, message.Key, memory, message.Size));
    }

    public uint SendInput(ReadOnlySpan<byte> data, ulong entity = 0)
    {
        fixed (byte* bytes = data)
            return CheckInput(ambit_client_send_input(Handle, entity, bytes, (nuint)data.Length));
    }

    public uint SendShot(ReadOnlySpan<byte> data, ReadOnlySpan<ulong> targets = default, uint nearest = 0, ulong entity = 0)
    {
        nuint count = targets.IsEmpty ? nearest : (uint)targets.Length;
        fixed (byte* bytes = data)
        fixed (ulong* ids = targets)
            return CheckInput(ambit_client_send_shot(Handle, entity, bytes, (nuint)data.Length, ids, count));
    }

    public void SendMessage(ReadOnlySpan<byte> data, ulong entity = 0)
    {
        fixed (byte* bytes = data)
            Check(ambit_client_send_message(Handle, entity, bytes, (nuint)data.Length));
    }

    /// <summary>The inputs that the latest Control event does not cover. Apply them to its pose to predict the entity.</summary>
    public UnappliedInputs Unapplied(ulong entity = 0)
    {
        ambit_client_input_t* inputs = null;
        inputMemory.Recall();
        int count = AmbitException.Check(ambit_client_unapplied(Handle, entity, &inputs));
        return new UnappliedInputs(inputMemory.Lend(), inputs, count);
    }

    /// <summary>Writes the numbers of the oldest unconfirmed messages, and returns how many it wrote.</summary>
    public int CopyUnconfirmed(Span<ulong> numbers)
    {
        fixed (ulong* pinned = numbers)
            return Math.Min((int)ambit_client_unconfirmed(Handle, pinned, (nuint)numbers.Length), numbers.Length);
    }

    /// <summary>Polls until no message is unconfirmed. Throws if one is lost, or the time is up.</summary>
    public void Flush(TimeSpan timeout)
    {
        eventMemory.Recall();
        Check(ambit_client_flush(Handle, Milliseconds(timeout)));
    }

    private uint CheckInput(long result)
    {
        inputMemory.Recall();
        CheckValue((int)Math.Min(result, 0));
        return (uint)result;
    }

    private void CheckValue(int result)
    {
        if (result == (int)ErrorCode.Value)
            throw new AmbitException(ErrorCode.Value, Utf8.Read(ambit_client_error_text(Handle)));
        Check(result);
    }
}

/// <summary>For a <c>foreach</c>, oldest first.</summary>
public unsafe struct UnappliedInputs
{
    private readonly Lease lease;
    private readonly ambit_client_input_t* inputs;
    private int taken;

    internal UnappliedInputs(Lease lease, ambit_client_input_t* inputs, int count)
    {
        (this.lease, Count) = (lease, count);
        this.inputs = inputs;
    }

    public int Count { get; }
    public readonly UnappliedInput Current => new(lease, lease.Span(inputs, (nuint)Count)[taken - 1]);

    public readonly UnappliedInputs GetEnumerator() => this;

    public bool MoveNext() => taken++ < Count;
}

public readonly unsafe struct UnappliedInput
{
    private readonly Lease lease;
    private readonly ambit_client_input_t raw;

    internal UnappliedInput(Lease lease, in ambit_client_input_t raw) => (this.lease, this.raw) = (lease, raw);

    public uint Number => raw.number;
    public long TimeNs => raw.time_ns;
    public ReadOnlySpan<byte> Data => lease.Span(raw.data, raw.data_size);

    /// <summary>The value as the worker will get it. False for another input.</summary>
    public bool TryRead<T>(Input<T> input, out T value) => Required(input, nameof(input)).TryDecode(Data, out value);
}
