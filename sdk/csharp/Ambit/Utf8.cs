using System;
using System.Runtime.InteropServices;

namespace Ambit;

/// <summary>A copy of a string for a C struct to point to.</summary>
internal readonly unsafe ref struct Utf8
{
    internal Utf8(string? text) =>
        Bytes = text == null ? null : (byte*)Marshal.StringToCoTaskMemUTF8(Arguments.Whole(text));

    internal byte* Bytes { get; }

    internal static string Read(byte* text) => text == null ? "" : Marshal.PtrToStringUTF8((IntPtr)text);

    /// <summary>Allocates only if the text differs from <paramref name="latest"/>.</summary>
    internal static string Read(byte* text, ref string latest)
    {
        int same = 0;
        while (same < latest.Length && text[same] == latest[same])
            same++;
        return same == latest.Length && text[same] == 0 ? latest : latest = Read(text);
    }

    public void Dispose() => Marshal.FreeCoTaskMem((IntPtr)Bytes);
}
