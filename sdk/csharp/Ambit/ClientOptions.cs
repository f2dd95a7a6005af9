using System;

namespace Ambit;

/// <summary>What is null takes the library's default, which docs/client-library.md gives.</summary>
public sealed class ClientOptions
{
    /// <summary>From generated code. A world whose schema conflicts with it closes the client.</summary>
    public Schema? Schema { get; set; }
    /// <summary>Called on the caller's thread, after the call that logged.</summary>
    public Action<LogSeverity, string>? Log { get; set; }
    public Profile Profile { get; set; }

    /// <summary>These are not queued. A game that draws frames has no use for Update.</summary>
    public ClientEventType[] IgnoredEvents { get; set; } = [];
    public uint? MaxEvents { get; set; }
    public uint? MaxEntities { get; set; }

    public bool? Resume { get; set; }
    public bool? AskForTokens { get; set; }
    public double? SilenceSeconds { get; set; }
    public double? ConnectTimeoutSeconds { get; set; }
    public double? CloseTimeoutSeconds { get; set; }

    public bool? History { get; set; }
    public double? MinDelaySeconds { get; set; }
    public double? MaxDelaySeconds { get; set; }
    public double? MaxExtrapolationSeconds { get; set; }
    public OriginMode? OriginMode { get; set; }
    public double OriginCellMeters { get; set; }
    public double OriginHysteresisMeters { get; set; }

    public SimulatedNetwork SimulatedNetwork { get; set; }

    internal unsafe ambit_client_options_t WithoutPointers()
    {
        ambit_client_options_t raw;
        Native.ambit_client_options_init(&raw, (uint)sizeof(ambit_client_options_t));
        raw.profile = Profile;
        foreach (ClientEventType type in IgnoredEvents.AsSpan())
            raw.ignored_events |= 1u << (int)type;
        raw.max_events = MaxEvents ?? raw.max_events;
        raw.max_entities = MaxEntities ?? raw.max_entities;
        raw.resume = Resume ?? raw.resume;
        raw.ask_for_tokens = AskForTokens ?? raw.ask_for_tokens;
        raw.silence_s = SilenceSeconds ?? raw.silence_s;
        raw.connect_timeout_s = ConnectTimeoutSeconds ?? raw.connect_timeout_s;
        raw.close_timeout_s = CloseTimeoutSeconds ?? raw.close_timeout_s;
        raw.history = History ?? raw.history;
        raw.min_delay_s = MinDelaySeconds ?? raw.min_delay_s;
        raw.max_delay_s = MaxDelaySeconds ?? raw.max_delay_s;
        raw.max_extrapolation_s = MaxExtrapolationSeconds ?? raw.max_extrapolation_s;
        raw.origin_mode = OriginMode ?? raw.origin_mode;
        raw.origin_cell_m = OriginCellMeters;
        raw.origin_hysteresis_m = OriginHysteresisMeters;
        raw.simulated_network = SimulatedNetwork;
        return raw;
    }
}
