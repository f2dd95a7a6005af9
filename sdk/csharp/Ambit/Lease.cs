using System;

namespace Ambit;

/// <summary>Counts the calls that free some memory of the library, so that a late read throws. It holds the memory's
/// owner, whose finalizer would else free it under a lease.</summary>
internal sealed class Lender(object owner, string rule)
{
    internal object Owner => owner;
    internal long Generation { get; private set; }
    internal string Rule => rule;

    internal Lease Lend() => new(this, Generation);

    internal void Recall() => Generation++;
}

internal readonly struct Lease(Lender? lender, long generation)
{
    internal void Check()
    {
        if (lender?.Generation != generation)
            throw new InvalidOperationException(lender?.Rule ?? "this value did not come from a client or a worker");
    }

    internal unsafe ReadOnlySpan<T> Span<T>(T* items, nuint count) where T : unmanaged
    {
        Check();
        return new ReadOnlySpan<T>(items, (int)count);
    }

    internal unsafe string Text(byte* text)
    {
        Check();
        return Utf8.Read(text);
    }
}
