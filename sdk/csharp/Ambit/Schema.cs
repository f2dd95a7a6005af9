using System;
using Ambit.Layouts;
using static Ambit.Native;

namespace Ambit;

/// <summary>A game's schema, as generated code holds it. It lives as long as the program, and threads may share it.</summary>
public sealed unsafe class Schema(byte[] descriptor)
{
    private readonly byte[] descriptor = (byte[])Arguments.Required(descriptor, nameof(descriptor)).Clone();
    private IntPtr opened;

    internal byte[] Descriptor => descriptor;

    /// <summary>Opened at first use, so that a missing library is not hidden in a TypeInitializationException.</summary>
    internal IntPtr Handle
    {
        get
        {
            lock (descriptor)
                return opened != IntPtr.Zero ? opened : opened = Open();
        }
    }

    /// <summary>Null for a kind that is not declared.</summary>
    public string? KindName(ushort kind)
    {
        byte* name = ambit_schema_kind_name(Handle, kind, null);
        return name == null ? null : Utf8.Read(name);
    }

    internal static int Check(int result, ambit_schema_fault_t* fault) =>
        result >= 0 ? result : throw new AmbitException((ErrorCode)result, Utf8.Read(fault->text));

    private IntPtr Open()
    {
        fixed (byte* bytes = descriptor)
        {
            var raw = new ambit_descriptor_t { bytes = bytes, size = (nuint)descriptor.Length };
            ambit_schema_fault_t fault = default;
            IntPtr schema;
            Check(ambit_schema_open(&raw, &schema, &fault), &fault);
            return schema;
        }
    }
}

/// <summary>Memory for the arguments of one call.</summary>
internal static class Scratch
{
    [ThreadStatic]
    private static byte[]? memory;

    internal static Span<byte> Zeroed(int size)
    {
        if (memory == null || memory.Length < size)
            memory = new byte[Math.Max(size + size / 2L, 1024)];
        Span<byte> room = memory.AsSpan(0, size);
        room.Clear();
        return room;
    }
}

/// <summary>A field, an input, a message or an event of a schema. Generated code has one for each.</summary>
public abstract unsafe class SchemaItem<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
{
    public string Name => name;
    /// <summary>The most that a value encodes to.</summary>
    public int MaxBytes => maxBytes;

    internal ulong Key => key;
    internal nuint Size => (nuint)layout.PaddedSize;

    /// <summary>Returns the size. There must be room for <see cref="MaxBytes"/>.</summary>
    public int Encode(T value, Span<byte> bytes)
    {
        ambit_schema_fault_t fault = default;
        fixed (byte* memory = Pack(value), target = bytes)
            return Schema.Check(ambit_schema_encode(schema.Handle, key, memory, Size, target, (nuint)bytes.Length, &fault), &fault);
    }

    public T Decode(ReadOnlySpan<byte> bytes)
    {
        ambit_schema_fault_t fault = default;
        fixed (byte* memory = Room(), source = bytes)
        {
            Schema.Check(ambit_schema_decode(schema.Handle, key, source, (nuint)bytes.Length, memory, Size, &fault), &fault);
            return Unpack(memory);
        }
    }

    internal bool TryDecode(ReadOnlySpan<byte> bytes, out T value)
    {
        fixed (byte* memory = Room(), source = bytes)
            return Unpack(ambit_schema_decode(schema.Handle, key, source, (nuint)bytes.Length, memory, Size, null) >= 0, memory, out value);
    }

    internal T Mix(ambit_blend_t* blend)
    {
        fixed (byte* memory = Room())
        {
            AmbitException.Check(ambit_schema_mix(schema.Handle, key, blend, memory, Size));
            return Unpack(memory);
        }
    }

    internal uint Id
    {
        get
        {
            var item = new ambit_schema_item_t { size = (uint)sizeof(ambit_schema_item_t) };
            AmbitException.Check(ambit_schema_get_item(schema.Handle, key, &item));
            return item.id;
        }
    }

    /// <summary>Another kind may have another field at the same index.</summary>
    internal bool IsFieldOf(uint kind) => ambit_schema_field(schema.Handle, kind, Id) == key;

    internal Span<byte> Room(int count = 1) => Scratch.Zeroed(checked(layout.PaddedSize * count));

    internal Span<byte> Pack(T value) => Write(Room(), value);

    internal Span<byte> PackAll(ReadOnlySpan<T> values)
    {
        Span<byte> room = Room(values.Length);
        for (int i = 0; i < values.Length; i++)
            Write(room[(i * layout.PaddedSize)..], values[i]);
        return room;
    }

    internal bool Unpack(bool isThere, byte* memory, out T value)
    {
        value = isThere ? Unpack(memory) : default!;
        return isThere;
    }

    private T Unpack(byte* memory) => layout.Read(new ReadOnlySpan<byte>(memory, layout.PaddedSize));

    private Span<byte> Write(Span<byte> room, T value)
    {
        try
        {
            layout.Write(room, value);
            return room;
        }
        catch (AmbitException refusal)
        {
            throw new AmbitException(refusal.Code, $"{name} {refusal.Message}");
        }
    }
}

public class Field<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
    : SchemaItem<T>(schema, key, name, maxBytes, layout);

/// <summary>A field that travels with the pose, and is drawn with it.</summary>
public sealed class SampledField<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
    : Field<T>(schema, key, name, maxBytes, layout);

public sealed class Input<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
    : SchemaItem<T>(schema, key, name, maxBytes, layout);

public sealed class Message<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
    : SchemaItem<T>(schema, key, name, maxBytes, layout);

public sealed class GameEvent<T>(Schema schema, ulong key, string name, int maxBytes, Layout<T> layout)
    : SchemaItem<T>(schema, key, name, maxBytes, layout);
