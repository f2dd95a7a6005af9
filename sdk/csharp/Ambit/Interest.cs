using System;

namespace Ambit;

public partial struct Focus
{
    public static Focus Disc(Vec3 center, double radiusMeters) =>
        new() { Kind = FocusKind.Disc, Center = center, RadiusMeters = radiusMeters };

    /// <summary>Entity 0 is the avatar.</summary>
    public static Focus Follow(ulong entity, double radiusMeters) =>
        new() { Kind = FocusKind.Follow, Entity = entity, RadiusMeters = radiusMeters };

    public static Focus Within(Box box) => new() { Kind = FocusKind.Box, Box = box };
}

/// <summary>A focus that is narrowed to a cone, to some kinds, or to a lower rate. What is 0 narrows nothing.</summary>
public struct NarrowFocus
{
    public Focus Focus;
    public double HalfAngleRadians;
    /// <summary>Of the cone. With Follow, zero means where the entity aims.</summary>
    public Vec3 Direction;
    public ushort[]? Kinds;
    /// <summary>What only this focus sees is sent every so many ticks.</summary>
    public uint Interval;

    /// <summary>The result lies in the thread's scratch memory, which the caller has pinned at <paramref name="memory"/>.</summary>
    internal static unsafe ambit_narrow_focus_t* Pack(ReadOnlySpan<NarrowFocus> foci, byte* memory)
    {
        var packed = (ambit_narrow_focus_t*)memory;
        var kinds = (ushort*)(packed + foci.Length);
        for (int i = 0; i < foci.Length; i++)
        {
            ReadOnlySpan<ushort> named = foci[i].Kinds;
            named.CopyTo(new Span<ushort>(kinds, named.Length));
            packed[i] = new ambit_narrow_focus_t
            {
                focus = foci[i].Focus,
                half_angle_rad = foci[i].HalfAngleRadians,
                direction = foci[i].Direction,
                kinds = named.IsEmpty ? null : kinds,
                kind_count = (uint)named.Length,
                interval = foci[i].Interval,
            };
            kinds += named.Length;
        }
        return packed;
    }

    internal static unsafe Span<byte> RoomFor(ReadOnlySpan<NarrowFocus> foci)
    {
        int size = 0;
        foreach (NarrowFocus each in foci)
            size = checked(size + sizeof(ambit_narrow_focus_t) + (each.Kinds?.Length ?? 0) * sizeof(ushort));
        return Scratch.Zeroed(size);
    }
}

public partial struct Tier
{
    public Tier(double distanceMeters, uint interval) => (DistanceMeters, Interval) = (distanceMeters, interval);
}

/// <summary>A piece of the level that blocks sight.</summary>
public sealed class Occluder
{
    private OccluderShape shape;
    private Vec3f halfSize;
    private Vec3f[]? vertices;
    private uint[]? indices;
    private float[]? heights;
    private int columns;
    private float spacing;

    private Occluder() { }

    public Vec3 Position { get; set; }
    /// <summary>A quaternion, which a height field must leave as it is.</summary>
    public Rotation Rotation { get; set; } = new(0, 0, 0, 1);
    /// <summary>Eyes and bodies can pass through it, as through smoke.</summary>
    public bool Passable { get; set; }
    public bool Open { get; set; }

    public static Occluder Box(Vec3 position, Vec3f halfSize) =>
        new() { shape = OccluderShape.Box, Position = position, halfSize = halfSize };

    public static Occluder Mesh(Vec3 position, Vec3f[] vertices, uint[] indices)
    {
        if (Arguments.Required(indices, nameof(indices)).Length % 3 != 0)
            throw new ArgumentException($"{indices.Length} indices do not make whole triangles", nameof(indices));
        Arguments.Required(vertices, nameof(vertices));
        return new() { shape = OccluderShape.Mesh, Position = position, vertices = vertices, indices = indices };
    }

    /// <summary><c>heights[row * columns + column]</c> is the ground at x = column * spacing and z = row * spacing.</summary>
    public static Occluder Heights(Vec3 position, float[] heights, int columns, float spacingMeters)
    {
        if (columns <= 0 || Arguments.Required(heights, nameof(heights)).Length % columns != 0)
            throw new ArgumentException($"the heights do not make whole rows of {columns}", nameof(columns));
        return new() { shape = OccluderShape.Heights, Position = position, heights = heights, columns = columns, spacing = spacingMeters };
    }

    internal unsafe int SetIn(WorkerHandle worker, string? world, ulong id)
    {
        ambit_occluder_t raw;
        Native.ambit_occluder_init(&raw, (uint)sizeof(ambit_occluder_t));
        (raw.shape, raw.position, raw.rotation, raw.passable, raw.open) = (shape, Position, Rotation, Passable, Open);
        (raw.half_size, raw.spacing_m, raw.columns) = (halfSize, spacing, (uint)columns);
        raw.vertex_count = (uint)(vertices?.Length ?? 0);
        raw.triangle_count = (uint)(indices?.Length / 3 ?? 0);
        raw.rows = (uint)(heights?.Length / columns ?? 0);
        fixed (Vec3f* pinnedVertices = vertices)
        fixed (uint* pinnedIndices = indices)
        fixed (float* pinnedHeights = heights)
        {
            raw.vertices = pinnedVertices;
            raw.indices = pinnedIndices;
            raw.heights = pinnedHeights;
            return Native.ambit_worker_set_occluder(worker, world, id, &raw);
        }
    }
}
