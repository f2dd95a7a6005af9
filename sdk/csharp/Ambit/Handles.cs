using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Ambit;

/// <summary>Owns a client or a worker, and its log. Lines wait until the call that logged them has returned,
/// so that a game's logger can neither throw through C nor call into it.</summary>
internal abstract unsafe class LoggingHandle : SafeHandle
{
    private static readonly LogFunction Callback = OnLog;
    internal static readonly IntPtr LogPointer = Marshal.GetFunctionPointerForDelegate(Callback);

    private readonly Action<LogSeverity, string>? log;
    private readonly Queue<(LogSeverity Severity, string Text)> lines = new();
    private GCHandle self;
    private string? latestLine;

    protected LoggingHandle(Action<LogSeverity, string>? log) : base(IntPtr.Zero, ownsHandle: true)
    {
        this.log = log;
        self = GCHandle.Alloc(this, GCHandleType.Weak);
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void LogFunction(IntPtr context, int level, IntPtr message);

    public override bool IsInvalid => handle == IntPtr.Zero;
    internal void* LogContext => (void*)GCHandle.ToIntPtr(self);

    /// <summary>Takes the result of an open, which logs why it failed.</summary>
    internal void Adopt(int result, IntPtr opened)
    {
        SetHandle(opened);
        DeliverLog();
        if (result < 0)
            throw new AmbitException((ErrorCode)result, latestLine);
    }

    internal void DeliverLog()
    {
        while (lines.TryDequeue(out var line))
            log?.Invoke(line.Severity, line.Text);
    }

    protected override void Dispose(bool disposing)
    {
        base.Dispose(disposing);
        if (self.IsAllocated)
            self.Free();
    }

    [MonoPInvokeCallback(typeof(LogFunction))]
    private static void OnLog(IntPtr context, int level, IntPtr message)
    {
        if (GCHandle.FromIntPtr(context).Target is not LoggingHandle owner || (owner.log == null && !owner.IsInvalid))
            return;
        owner.latestLine = Utf8.Read((byte*)message);
        // The warning about narrow kinds is for C programs: the SDK reads only the wide ones.
        if (!owner.latestLine.Contains("`wide_kind`"))
            owner.lines.Enqueue(((LogSeverity)level, owner.latestLine));
    }
}

/// <summary>Ahead-of-time compilers know it by its name, and make an entry for C to call.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type => type;
}

internal sealed class ClientHandle(Action<LogSeverity, string>? log) : LoggingHandle(log)
{
    internal int CloseResult { get; private set; }

    protected override bool ReleaseHandle()
    {
        CloseResult = Native.ambit_client_close(handle);
        return true;
    }
}

internal sealed class WorkerHandle(Action<LogSeverity, string>? log) : LoggingHandle(log)
{
    protected override bool ReleaseHandle()
    {
        Native.ambit_worker_close(handle);
        return true;
    }
}
