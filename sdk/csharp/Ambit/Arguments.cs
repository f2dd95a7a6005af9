using System;

namespace Ambit;

/// <summary>The checks that C cannot make, since it sees only pointers.</summary>
internal static class Arguments
{
    internal static T Required<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

    /// <summary>C would stop reading at a zero.</summary>
    internal static string? Whole(string? text) =>
        text != null && text.Contains('\0') ? throw new ArgumentException("the text holds a zero character") : text;

    internal static nuint SameLength(int ids, int length, string name) =>
        ids == length ? (nuint)ids : throw new ArgumentException($"there are {ids} ids but {length} {name}", name);

    internal static void AtMost(int length, int limit, string what)
    {
        if (length > limit)
            throw new AmbitException(ErrorCode.Limit, $"there are {length} {what}, and the limit is {limit}");
    }

    internal static uint Milliseconds(TimeSpan timeout) =>
        timeout < TimeSpan.Zero
            ? throw new ArgumentOutOfRangeException(nameof(timeout), "a timeout cannot be negative")
            : (uint)Math.Min(Math.Ceiling(timeout.TotalMilliseconds), int.MaxValue);
}
