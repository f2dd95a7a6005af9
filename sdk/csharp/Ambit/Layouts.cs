using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.InteropServices;
using System.Text;

// For generated code. A layout copies a value between its C# type and the struct that the C codec takes, which
// docs/schema-format.md describes. The codec checks the ranges and makes the bytes.
namespace Ambit.Layouts;

[EditorBrowsable(EditorBrowsableState.Never)]
public abstract class Layout
{
    internal int Size { get; private set; }
    internal int Alignment { get; private set; } = 1;

    /// <summary>Adds a member as a C compiler does, and returns its offset.</summary>
    internal int Append(int size, int alignment)
    {
        int offset = RoundUp(Size, alignment);
        (Size, Alignment) = (offset + size, Math.Max(Alignment, alignment));
        return offset;
    }

    internal int Append(Layout part, int count = 1) => Append(part.PaddedSize * count, part.Alignment);

    internal int PaddedSize => RoundUp(Size, Alignment);

    internal static int Bounded(int count, int most, string what) =>
        count <= most ? count : throw new AmbitException(ErrorCode.Value, $"has {count} {what}, but may have {most}");

    private static int RoundUp(int size, int alignment) => (size + alignment - 1) / alignment * alignment;
}

public abstract class Layout<T> : Layout
{
    public abstract T Read(ReadOnlySpan<byte> memory);

    /// <summary>The memory is zeroed. A null string or collection is left so.</summary>
    public abstract void Write(Span<byte> memory, T? value);
}

public sealed class Plain<T> : Layout<T> where T : unmanaged
{
    public unsafe Plain() => Append(sizeof(T), Math.Min(sizeof(T), sizeof(double)));

    public override T Read(ReadOnlySpan<byte> memory) => MemoryMarshal.Read<T>(memory);

    public override void Write(Span<byte> memory, T value) => MemoryMarshal.Write(memory, ref value);
}

public sealed class Text : Layout<string>
{
    public Text(int most) => Append(most + 1, 1);

    public override string Read(ReadOnlySpan<byte> memory) => Encoding.UTF8.GetString(memory[..memory.IndexOf((byte)0)]);

    public override void Write(Span<byte> memory, string? value)
    {
        value ??= "";
        if (value.Contains('\0'))
            throw new AmbitException(ErrorCode.Value, "has a zero character in a string");
        Bounded(Encoding.UTF8.GetByteCount(value), Size - 1, "bytes in a string");
        Encoding.UTF8.GetBytes(value.AsSpan(), memory);
    }
}

/// <summary>An array, or with a count before its elements, a list or bytes.</summary>
public sealed class Sequence<T> : Layout<T[]>
{
    private readonly Layout<T> element;
    private readonly int most, start;

    public Sequence(Layout<T> element, int most, bool isCounted)
    {
        Append(isCounted ? sizeof(int) : 0, isCounted ? sizeof(int) : 1);
        (this.element, this.most, start) = (element, most, Append(element, most));
    }

    public override T[] Read(ReadOnlySpan<byte> memory)
    {
        var values = new T[start == 0 ? most : MemoryMarshal.Read<int>(memory)];
        for (int i = 0; i < values.Length; i++)
            values[i] = element.Read(memory[(start + i * element.PaddedSize)..]);
        return values;
    }

    public override void Write(Span<byte> memory, T[]? value)
    {
        if (value == null)
            return;
        int count = Bounded(value.Length, most, "elements");
        if (start > 0)
            MemoryMarshal.Write(memory, ref count);
        else if (count < most)
            throw new AmbitException(ErrorCode.Value, $"has {count} elements in an array of {most}");
        for (int i = 0; i < count; i++)
            element.Write(memory[(start + i * element.PaddedSize)..], value[i]);
    }
}

public sealed class Map<TKey, TValue> : Layout<Dictionary<TKey, TValue>> where TKey : notnull
{
    private readonly Layout<TKey> keys;
    private readonly Layout<TValue> values;
    private readonly int most, start, stride, valueOffset;

    public Map(Layout<TKey> keys, Layout<TValue> values, int most)
    {
        var entry = new Entry();
        entry.Append(keys);
        (valueOffset, stride) = (entry.Append(values), entry.PaddedSize);
        Append(sizeof(int), sizeof(int));
        (this.keys, this.values, this.most, start) = (keys, values, most, Append(entry, most));
    }

    public override Dictionary<TKey, TValue> Read(ReadOnlySpan<byte> memory)
    {
        var map = new Dictionary<TKey, TValue>();
        for (int left = MemoryMarshal.Read<int>(memory), at = start; left > 0; left--, at += stride)
            map[keys.Read(memory[at..])] = values.Read(memory[(at + valueOffset)..]);
        return map;
    }

    public override void Write(Span<byte> memory, Dictionary<TKey, TValue>? value)
    {
        if (value == null)
            return;
        int count = Bounded(value.Count, most, "entries"), at = start;
        MemoryMarshal.Write(memory, ref count);
        foreach (KeyValuePair<TKey, TValue> entry in value)
        {
            keys.Write(memory[at..], entry.Key);
            values.Write(memory[(at + valueOffset)..], entry.Value);
            at += stride;
        }
    }

    private sealed class Entry : Layout;
}

public abstract class Members<T> : Layout<T>
{
    private readonly int[] offsets;

    protected Members(params Layout[] members) => offsets = Array.ConvertAll(members, member => Append(member));

    protected int Offset(int member) => offsets[member];
}
