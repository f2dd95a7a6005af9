using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

public sealed unsafe partial class Worker
{
    /// <summary>For <see cref="WorkerOptions.GameDecidesJoins"/>.</summary>
    public void Accept(ulong player, string? world = null) => Check(ambit_worker_accept(Handle, Whole(world), player));

    public void Refuse(ulong player, string reason, string? world = null) =>
        Check(ambit_worker_refuse(Handle, Whole(world), player, Whole(Required(reason, nameof(reason)))));

    public void Kick(ulong player, string reason, string? world = null) =>
        Check(ambit_worker_kick(Handle, Whole(world), player, Whole(Required(reason, nameof(reason)))));

    /// <summary>Also makes the player its owner. 0 is no avatar.</summary>
    public void SetAvatar(ulong player, ulong id, string? world = null) => Check(ambit_worker_set_avatar(Handle, Whole(world), player, id));

    public void SetGroups(ulong player, ReadOnlySpan<ulong> groups, string? world = null)
    {
        fixed (ulong* pinned = groups)
            Check(ambit_worker_set_groups(Handle, Whole(world), player, pinned, (nuint)groups.Length));
    }

    /// <summary>Entities of any worker that the player sees at any distance.</summary>
    public void SetPins(ulong player, ReadOnlySpan<ulong> ids, string? world = null)
    {
        fixed (ulong* pinned = ids)
            Check(ambit_worker_set_pins(Handle, Whole(world), player, pinned, (nuint)ids.Length));
    }

    public void SetFreeFocus(ulong player, bool isFree, string? world = null) =>
        Check(ambit_worker_set_free_focus(Handle, Whole(world), player, Flag(isFree)));

    public void SetCounts(ulong player, bool getsCounts, string? world = null) =>
        Check(ambit_worker_set_counts(Handle, Whole(world), player, Flag(getsCounts)));

    public void SetMaxRadius(ulong player, float meters, string? world = null) =>
        Check(ambit_worker_set_max_radius(Handle, Whole(world), player, meters));

    public void SetMaxCone(ulong player, double lengthMeters, double halfAngleRadians, string? world = null) =>
        Check(ambit_worker_set_max_cone(Handle, Whole(world), player, lengthMeters, halfAngleRadians));

    public void SetFoci(ulong player, ReadOnlySpan<Focus> foci, string? world = null)
    {
        fixed (Focus* pinned = foci)
            Check(ambit_worker_set_foci(Handle, Whole(world), player, pinned, (nuint)foci.Length));
    }

    public void SetFoci(ulong player, ReadOnlySpan<NarrowFocus> foci, string? world = null)
    {
        fixed (byte* memory = NarrowFocus.RoomFor(foci))
            Check(ambit_worker_set_narrow_foci(Handle, Whole(world), player, NarrowFocus.Pack(foci, memory), (nuint)foci.Length));
    }

    /// <summary>Sends the player to another world, whose worker gets the data. A MoveResult event answers.</summary>
    public void MovePlayer(ulong player, string toWorld, Vec3 start, ReadOnlySpan<byte> data = default, string? world = null)
    {
        fixed (byte* bytes = data)
            Check(ambit_worker_move_player(Handle, Whole(world), player, Whole(Required(toWorld, nameof(toWorld))), start, bytes, (nuint)data.Length));
    }

    /// <summary>For <see cref="WorkerOptions.GameMarksInputs"/>.</summary>
    public void MarkApplied(ulong id, uint input) => Check(ambit_worker_mark_applied(Handle, id, input));

    public bool TryGetPlayer(ulong player, out ulong avatar, out bool isConnected, string? world = null)
    {
        bool isSeated = TryGetSeat(player, world, out ambit_worker_player_t seat);
        (avatar, isConnected) = (seat.avatar, seat.connected);
        return isSeated;
    }

    /// <summary>A copy of the token's claims with this worker's changes, or null without a seat.</summary>
    public Claims? GetClaims(ulong player, string? world = null) =>
        TryGetSeat(player, world, out ambit_worker_player_t seat) ? Claims.From(seat.claims) : null;

    /// <summary>Sends an event with the next commit.</summary>
    public void Emit<T>(in Recipients to, GameEvent<T> gameEvent, T value)
    {
        using var world = new Utf8(to.World);
        ambit_emission_t emission = to.Emission(world.Bytes);
        fixed (byte* memory = Required(gameEvent, nameof(gameEvent)).Pack(value))
            Check(ambit_worker_emit_value(Handle, &emission, gameEvent.Key, memory, gameEvent.Size));
    }

    public void Emit(in Recipients to, uint kind, ReadOnlySpan<byte> data)
    {
        using var world = new Utf8(to.World);
        ambit_emission_t emission = to.Emission(world.Bytes);
        fixed (byte* bytes = data)
        {
            (emission.kind, emission.data_size) = (kind, (nuint)data.Length);
            emission.data = bytes;
            Check(ambit_worker_emit(Handle, &emission));
        }
    }

    private bool TryGetSeat(ulong player, string? world, out ambit_worker_player_t seat)
    {
        seat = new ambit_worker_player_t { size = (uint)sizeof(ambit_worker_player_t) };
        fixed (ambit_worker_player_t* pinned = &seat)
            return AmbitException.Found(ambit_worker_get_player(Handle, Whole(world), player, pinned));
    }
}

/// <summary>Who gets an event, and how.</summary>
public struct Recipients
{
    public TargetKind Target;
    public string? World;
    /// <summary>The player or the entity.</summary>
    public ulong Id;
    public Vec3 Center;
    public double RadiusMeters;
    /// <summary>If not 0, only members of this group get the event.</summary>
    public ulong Group;
    public bool Unreliable;

    public static Recipients Everyone(string? world = null) => new() { Target = TargetKind.World, World = world };

    public static Recipients Player(ulong player, string? world = null) => new() { Target = TargetKind.Player, Id = player, World = world };

    public static Recipients ViewersOf(ulong entity) => new() { Target = TargetKind.Viewers, Id = entity };

    public static Recipients Disc(Vec3 center, double radiusMeters, string? world = null) =>
        new() { Target = TargetKind.Disc, Center = center, RadiusMeters = radiusMeters, World = world };

    internal readonly unsafe ambit_emission_t Emission(byte* world)
    {
        ambit_emission_t raw;
        ambit_emission_init(&raw, (uint)sizeof(ambit_emission_t));
        (raw.target, raw.id, raw.center, raw.radius_m, raw.group, raw.reliable) = (Target, Id, Center, RadiusMeters, Group, !Unreliable);
        raw.world = world;
        return raw;
    }
}
