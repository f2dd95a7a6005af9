using System;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

public sealed unsafe partial class Worker
{
    /// <summary>Asks where entities were as the player drew them at an Input event. One Rewound event answers.</summary>
    public void Rewind(in WorkerEvent input, RewindQuery query = default) => Rewind(input.Live(), query);

    /// <summary>The same, later.</summary>
    public void Rewind(KeptInput input, RewindQuery query = default)
    {
        ambit_worker_event_t raw = Required(input, nameof(input)).WithoutPointers;
        using var world = new Utf8(input.World);
        fixed (byte* targets = input.Targets)
        {
            raw.world = world.Bytes;
            raw.targets = targets;
            Rewind(raw, query);
        }
    }

    private void Rewind(ambit_worker_event_t input, RewindQuery query)
    {
        ambit_rewind_t raw;
        ambit_rewind_init(&raw, (uint)sizeof(ambit_rewind_t));
        (raw.center, raw.radius_m) = (query.Center, query.RadiusMeters);
        (raw.count, raw.kind_count, raw.data_size) = ((nuint)query.Ids.Length, (nuint)query.Kinds.Length, (nuint)query.Data.Length);
        fixed (ulong* ids = query.Ids)
        fixed (uint* kinds = query.Kinds)
        fixed (byte* data = query.Data)
        {
            raw.ids = ids;
            raw.kinds = kinds;
            raw.data = data;
            Check(ambit_worker_rewind(Handle, &input, &raw));
        }
    }
}

/// <summary>Which entities to rewind: these ids, or those that were drawn in a sphere. With neither, the shot's targets.</summary>
public ref struct RewindQuery
{
    public ReadOnlySpan<ulong> Ids;
    public Vec3 Center;
    public double RadiusMeters;
    /// <summary>If there are any, other kinds are left out.</summary>
    public ReadOnlySpan<uint> Kinds;
    /// <summary>Comes back in the answer.</summary>
    public ReadOnlySpan<byte> Data;
}

/// <summary>What a rewind needs of an Input event, kept for later.</summary>
public sealed class KeptInput
{
    internal unsafe KeptInput(in ambit_worker_event_t raw, string world)
    {
        (World, Targets) = (world, new ReadOnlySpan<byte>(raw.targets, (int)raw.targets_size).ToArray());
        WithoutPointers = new ambit_worker_event_t
        {
            type = raw.type,
            player = raw.player,
            entity = raw.entity,
            input = raw.input,
            time_ns = raw.time_ns,
            targets_size = raw.targets_size,
        };
    }

    internal string World { get; }
    internal byte[] Targets { get; }
    internal ambit_worker_event_t WithoutPointers { get; }
}

public unsafe partial struct RewoundEntity
{
    /// <summary>A sampled field as the player drew it.</summary>
    public readonly bool TryGet<T>(SampledField<T> field, out T value)
    {
        RewoundEntity copy = this;
        ambit_blend_t blend = default;
        bool isThere = Required(field, nameof(field)).IsFieldOf(Kind) && AmbitException.Found(ambit_rewound_field(&copy, field.Id, &blend));
        value = isThere ? field.Mix(&blend) : default!;
        return isThere;
    }

    /// <summary>The same without a schema. It allocates the two samples.</summary>
    public readonly bool TryGetField(uint index, out Blend blend)
    {
        RewoundEntity copy = this;
        ambit_blend_t raw = default;
        bool isThere = AmbitException.Found(ambit_rewound_field(&copy, index, &raw));
        int size = isThere ? (int)raw.size : 0;
        blend = new Blend(new Span<byte>(raw.from, size).ToArray(), new Span<byte>(raw.to, size).ToArray(), raw.fraction);
        return isThere;
    }
}
