using System;

namespace Ambit;

/// <summary>A world that a worker serves.</summary>
public class WorldOptions
{
    /// <summary>"arena", "dungeon/42", or "dungeon/*" for every instance.</summary>
    public string World { get; set; } = "default";
    /// <summary>From generated code. Null leaves all of the world's bytes raw.</summary>
    public Schema? Schema { get; set; }
    /// <summary>Must match the gateways' grid. Null takes theirs.</summary>
    public RegionGrid? Grid { get; set; }
    public Profile Profile { get; set; }
    public RotationKind Rotation { get; set; }
    /// <summary>What this worker simulates. Sides may be infinite.</summary>
    public Box? Area { get; set; }

    internal delegate int Call(ambit_worker_world_t world);

    internal unsafe int WhilePinned(Call call)
    {
        ambit_worker_world_t raw;
        Native.ambit_worker_world_init(&raw, (uint)sizeof(ambit_worker_world_t));
        using var name = new Utf8(Arguments.Required(World, nameof(World)));
        (RegionGrid grid, Box area) = (Grid.GetValueOrDefault(), Area.GetValueOrDefault());
        fixed (byte* bytes = Schema?.Descriptor)
        {
            var descriptor = new ambit_descriptor_t { bytes = bytes, size = (nuint)(Schema?.Descriptor.Length ?? 0) };
            (raw.profile, raw.rotation) = (Profile, Rotation);
            raw.name = name.Bytes;
            raw.grid = Grid.HasValue ? &grid : null;
            raw.area = Area.HasValue ? &area : null;
            raw.schema = Schema == null ? null : &descriptor;
            return call(raw);
        }
    }
}

/// <summary>A worker and its first world. What is null takes the library's default, which docs/worker-library.md gives.</summary>
public sealed class WorkerOptions : WorldOptions
{
    /// <summary>"HOST:PORT,...". Every address of every name is dialled.</summary>
    public string? Gateways { get; set; }
    /// <summary>Null reads AMBIT_AUTH_WORKER_SECRET.</summary>
    public string? Secret { get; set; }
    /// <summary>Unique in the fleet. Null makes one up.</summary>
    public string? Name { get; set; }
    /// <summary>Called on the caller's thread, after the call that logged.</summary>
    public Action<LogSeverity, string>? Log { get; set; }
    public FloatPolicy FloatPolicy { get; set; }

    public bool GameDecidesJoins { get; set; }
    public bool GameMarksInputs { get; set; }
    public bool? HandOverByArea { get; set; }
    public double? HysteresisMeters { get; set; }
    public double? SeatGraceSeconds { get; set; }
    public double? LookupPeriodSeconds { get; set; }
    public uint? MaxQueuedBytes { get; set; }
    public double? EventHistorySeconds { get; set; }
    public uint? EventHistoryBytes { get; set; }
    /// <summary>Without it no history is kept, and there is no rewinding.</summary>
    public double MaxRewindSeconds { get; set; }
    public double? MaxChordSeconds { get; set; }

    internal unsafe int Open(WorkerHandle handle, ambit_worker_world_t world)
    {
        ambit_worker_options_t raw;
        Native.ambit_worker_options_init(&raw, (uint)sizeof(ambit_worker_options_t));
        // On Linux, C does not see what .NET has put into the environment.
        using var secret = new Utf8(Secret ?? Environment.GetEnvironmentVariable("AMBIT_AUTH_WORKER_SECRET"));
        using var gateways = new Utf8(Gateways);
        using var name = new Utf8(Name);
        raw.gateways = Gateways == null ? raw.gateways : gateways.Bytes;
        raw.secret = secret.Bytes;
        raw.name = name.Bytes;
        raw.world = world.name;
        raw.grid = world.grid;
        raw.area = world.area;
        raw.schema = world.schema;
        raw.log = LoggingHandle.LogPointer;
        raw.log_context = handle.LogContext;
        (raw.profile, raw.rotation, raw.float_policy) = (Profile, Rotation, FloatPolicy);
        (raw.game_decides_joins, raw.game_marks_inputs) = (GameDecidesJoins, GameMarksInputs);
        raw.hand_over_by_area = HandOverByArea ?? raw.hand_over_by_area;
        raw.hysteresis_m = HysteresisMeters ?? raw.hysteresis_m;
        raw.seat_grace_s = SeatGraceSeconds ?? raw.seat_grace_s;
        raw.lookup_period_s = LookupPeriodSeconds ?? raw.lookup_period_s;
        raw.max_queued_bytes = MaxQueuedBytes ?? raw.max_queued_bytes;
        raw.event_history_s = EventHistorySeconds ?? raw.event_history_s;
        raw.event_history_bytes = EventHistoryBytes ?? raw.event_history_bytes;
        raw.max_rewind_s = MaxRewindSeconds;
        raw.max_chord_s = MaxChordSeconds ?? raw.max_chord_s;
        IntPtr opened = IntPtr.Zero;
        int result = Native.ambit_worker_open(&raw, &opened);
        handle.Adopt(result, opened);
        return result;
    }
}
