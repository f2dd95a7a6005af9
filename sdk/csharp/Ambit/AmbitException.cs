using System;

namespace Ambit;

/// <summary>A failure that the library reported. The message names the cause.</summary>
public sealed class AmbitException : Exception
{
    public AmbitException(ErrorCode code, string? cause = null)
        : base(string.IsNullOrEmpty(cause) ? Describe(code) : cause) => Code = code;

    public ErrorCode Code { get; }

    /// <summary>What a code means, in a few words.</summary>
    public static unsafe string Describe(ErrorCode code) => Utf8.Read(Native.ambit_strerror((int)code));

    internal static int Check(int result) => result >= 0 ? result : throw new AmbitException((ErrorCode)result);

    internal static bool Found(int result) => result != (int)ErrorCode.NotFound && Check(result) >= 0;
}
