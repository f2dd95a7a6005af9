using System;
using static Ambit.AmbitException;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

public sealed unsafe partial class Client
{
    /// <summary>Null before the first World event.</summary>
    public ClientWorld? World
    {
        get
        {
            var world = new ClientWorld { size = (uint)sizeof(ClientWorld) };
            int result = ambit_client_get_world(Handle, &world);
            return result != (int)ErrorCode.NotConnected && Found(result) ? world : null;
        }
    }

    public bool ViewIsComplete => ambit_client_view_is_complete(Handle) != 0;
    public int EntityCount => (int)ambit_client_entity_count(Handle);
    /// <summary>How many items <see cref="CopyCounts"/> has.</summary>
    public int CountedCells => Check(ambit_client_counts(Handle, null, 0));

    public bool TryGetEntity(ulong id, out ClientEntity entity)
    {
        entity = new ClientEntity { size = (uint)sizeof(ClientEntity) };
        fixed (ClientEntity* pinned = &entity)
            return Found(ambit_client_get_entity(Handle, id, pinned));
    }

    /// <summary>The bytes live until the next poll.</summary>
    public bool TryGetField(ulong id, uint index, out ReadOnlySpan<byte> value)
    {
        byte* data = null;
        int size = ambit_client_get_field(Handle, id, index, &data);
        value = Found(size) ? new ReadOnlySpan<byte>(data, size) : default;
        return size >= 0;
    }

    /// <summary>A field's latest value.</summary>
    public bool TryGet<T>(ulong id, Field<T> field, out T value)
    {
        fixed (byte* memory = Required(field, nameof(field)).Room())
            return field.Unpack(Found(ambit_client_get_value(Handle, id, field.Key, memory, field.Size)), memory, out value);
    }

    /// <summary>Every entity's latest absolute pose, in no order. Returns how many there are.</summary>
    public int CopyPoses(Span<ulong> ids, Span<Pose3> poses)
    {
        nuint capacity = SameLength(ids.Length, poses.Length, nameof(poses));
        fixed (ulong* pinnedIds = ids)
        fixed (Pose3* pinnedPoses = poses)
            return Check(ambit_client_poses(Handle, pinnedIds, pinnedPoses, capacity));
    }

    /// <summary>The counts of foci that are too wide for entities. Returns how many there are.</summary>
    public int CopyCounts(Span<CellCount> counts)
    {
        CellCount none; // with a null pointer, C only counts
        fixed (CellCount* pinned = counts)
            return Check(ambit_client_counts(Handle, counts.IsEmpty ? &none : pinned, (nuint)counts.Length));
    }

    /// <summary>Interpolates every entity for this moment. The camera is where <paramref name="follow"/> is drawn,
    /// and until then or without it, at the absolute <paramref name="position"/>.</summary>
    public Frame Draw(ulong follow = 0, Vec3 position = default, bool wantAbsolute = false)
    {
        var camera = new ambit_camera_t { size = (uint)sizeof(ambit_camera_t), entity = follow, position = position, want_absolute = wantAbsolute };
        var frame = new ambit_client_frame_t { size = (uint)sizeof(ambit_client_frame_t) };
        frameMemory.Recall();
        Check(ambit_client_draw(Handle, &camera, &frame));
        return new Frame(frameMemory.Lend(), frame);
    }

    /// <summary>A sampled field, at the time at which the latest frame drew the entity.</summary>
    public bool TryDraw<T>(ulong id, SampledField<T> field, out T value)
    {
        fixed (byte* memory = Required(field, nameof(field)).Room())
            return field.Unpack(Found(ambit_client_draw_value(Handle, id, field.Key, memory, field.Size)), memory, out value);
    }

    /// <summary>The same without a schema. The bytes live until the next poll.</summary>
    public bool TryDrawField(ulong id, uint index, out Blend blend)
    {
        ambit_blend_t raw = default;
        bool isThere = Found(ambit_client_draw_field(Handle, id, index, &raw));
        blend = isThere ? new Blend(new(raw.from, (int)raw.size), new(raw.to, (int)raw.size), raw.fraction) : default;
        return isThere;
    }

    /// <summary>Takes effect in the next frame. Zero lengths mean the defaults.</summary>
    public void SetOrigin(OriginMode mode, double cellMeters = 0, double hysteresisMeters = 0) =>
        Check(ambit_client_set_origin(Handle, mode, cellMeters, hysteresisMeters));
}

/// <summary>The spans are parallel, belong to the library, and live until the next draw.</summary>
public readonly unsafe struct Frame
{
    private readonly Lease lease;
    private readonly ambit_client_frame_t raw;

    internal Frame(Lease lease, in ambit_client_frame_t raw) => (this.lease, this.raw) = (lease, raw);

    public int Count => (int)raw.count;
    public ReadOnlySpan<ulong> Ids => lease.Span(raw.ids, raw.count);
    public ReadOnlySpan<ushort> Kinds => lease.Span(raw.wide_kinds, raw.count);
    /// <summary>Relative to <see cref="Origin"/>.</summary>
    public ReadOnlySpan<Pose3f> Render => lease.Span(raw.render, raw.count);
    /// <summary>Empty unless it was wanted.</summary>
    public ReadOnlySpan<Pose3> Absolute => lease.Span(raw.absolute, raw.absolute == null ? 0 : raw.count);
    public ReadOnlySpan<long> TimesNs => lease.Span(raw.times_ns, raw.count);
    public long TimeNs => raw.time_ns;
    public Vec3 Camera => raw.camera;
    public Vec3 Origin => raw.origin;
    public Vec3 PreviousOrigin => raw.previous_origin;
    /// <summary>Subtract it from what you keep in render space.</summary>
    public Vec3 OriginShift => raw.origin_shift;
    public bool OriginChanged => raw.origin_changed;
}

/// <summary>A sampled field between two of its samples.</summary>
public readonly ref struct Blend
{
    internal Blend(ReadOnlySpan<byte> from, ReadOnlySpan<byte> to, float fraction)
    {
        From = from;
        To = to;
        Fraction = fraction;
    }

    public ReadOnlySpan<byte> From { get; }
    public ReadOnlySpan<byte> To { get; }
    public float Fraction { get; }
}
