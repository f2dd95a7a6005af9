using System;
using static Ambit.AmbitException;
using static Ambit.Arguments;
using static Ambit.Native;

namespace Ambit;

// A call with spans applies its good rows, and then throws for the first bad one.
public sealed unsafe partial class Worker
{
    public void Spawn(ulong id, ushort kind, Pose3 pose, string? world = null) =>
        Check(ambit_worker_spawn_wide(Handle, Whole(world), &id, &kind, &pose, 1));

    public void Spawn(ReadOnlySpan<ulong> ids, ReadOnlySpan<ushort> kinds, ReadOnlySpan<Pose3> poses, string? world = null)
    {
        SameLength(ids.Length, kinds.Length, nameof(kinds));
        fixed (ulong* pinnedIds = ids)
        fixed (ushort* pinnedKinds = kinds)
        fixed (Pose3* pinnedPoses = poses)
            Check(ambit_worker_spawn_wide(Handle, Whole(world), pinnedIds, pinnedKinds, pinnedPoses, SameLength(ids.Length, poses.Length, nameof(poses))));
    }

    public void Move(ulong id, Pose3 pose) => Check(ambit_worker_move(Handle, &id, &pose, 1));

    /// <summary>Quickest when the ids come in the same order as last time.</summary>
    public void Move(ReadOnlySpan<ulong> ids, ReadOnlySpan<Pose3> poses)
    {
        fixed (ulong* pinnedIds = ids)
        fixed (Pose3* pinnedPoses = poses)
            Check(ambit_worker_move(Handle, pinnedIds, pinnedPoses, SameLength(ids.Length, poses.Length, nameof(poses))));
    }

    public void Move(ReadOnlySpan<ulong> ids, ReadOnlySpan<Pose3f> poses)
    {
        fixed (ulong* pinnedIds = ids)
        fixed (Pose3f* pinnedPoses = poses)
            Check(ambit_worker_movef(Handle, pinnedIds, pinnedPoses, SameLength(ids.Length, poses.Length, nameof(poses))));
    }

    /// <summary>A move that clients never draw as travel.</summary>
    public void Teleport(ulong id, Pose3 pose) => Check(ambit_worker_teleport(Handle, &id, &pose, 1));

    /// <summary>Destroys the entity and its descendants.</summary>
    public void Destroy(ulong id) => Check(ambit_worker_destroy(Handle, &id, 1));

    public void Destroy(ReadOnlySpan<ulong> ids)
    {
        fixed (ulong* pinned = ids)
            Check(ambit_worker_destroy(Handle, pinned, (nuint)ids.Length));
    }

    public void SetKind(ulong id, ushort kind) => Check(ambit_worker_set_kind(Handle, id, kind));

    public void SetFlags(ulong id, byte flags) => Check(ambit_worker_set_flags(Handle, id, flags));

    /// <summary>The owner always sees the entity, and may send it input. 0 is nobody.</summary>
    public void SetOwner(ulong id, ulong player) => Check(ambit_worker_set_owner(Handle, id, player));

    /// <summary>Parent 0 is none. Without a pose relative to the parent, the entity stays where it is in the world.</summary>
    public void SetParent(ulong id, ulong parent, Pose3? pose = null)
    {
        Pose3 local = pose.GetValueOrDefault();
        Check(ambit_worker_set_parent(Handle, id, parent, pose.HasValue ? &local : null));
    }

    /// <summary>The entity is seen from this far, whatever a focus's radius. 0 turns it off.</summary>
    public void SetRange(ulong id, float meters) => Check(ambit_worker_set_range(Handle, id, meters));

    public void SetGlobal(ulong id, bool isGlobal) => Check(ambit_worker_set_global(Handle, id, Flag(isGlobal)));

    public void SetPriority(ulong id, float priority) => Check(ambit_worker_set_priority(Handle, id, priority));

    public void SetOnlyGroups(ulong id, ReadOnlySpan<ulong> groups)
    {
        fixed (ulong* pinned = groups)
            Check(ambit_worker_set_only_groups(Handle, id, pinned, (nuint)groups.Length));
    }

    public void SetHiddenGroups(ulong id, ReadOnlySpan<ulong> groups)
    {
        fixed (ulong* pinned = groups)
            Check(ambit_worker_set_hidden_groups(Handle, id, pinned, (nuint)groups.Length));
    }

    /// <summary>The group that holds one player and nobody else.</summary>
    public static ulong OwnGroup(ulong player) => ambit_worker_own_group(player);

    public bool Holds(ulong id) => ambit_worker_holds(Handle, id) != 0;

    public bool TryGetEntity(ulong id, out WorkerEntity entity)
    {
        entity = new WorkerEntity { size = (uint)sizeof(WorkerEntity) };
        fixed (WorkerEntity* pinned = &entity)
            return Found(ambit_worker_get_entity(Handle, id, pinned));
    }

    /// <summary>Null unless this worker holds the entity.</summary>
    public string? WorldOf(ulong id) => TryGetEntity(id, out WorkerEntity entity) ? WorldName(entity.world) : null;

    /// <summary>The group is for a field whose audience is a group.</summary>
    public void Set<T>(ulong id, Field<T> field, T value, ulong group = 0)
    {
        fixed (byte* memory = Required(field, nameof(field)).Pack(value))
            Check(ambit_worker_set_values(Handle, &id, 1, field.Key, group, memory, field.Size));
    }

    public void SetMany<T>(ReadOnlySpan<ulong> ids, Field<T> field, ReadOnlySpan<T> values, ulong group = 0)
    {
        nuint count = SameLength(ids.Length, values.Length, nameof(values));
        fixed (ulong* pinned = ids)
        fixed (byte* memory = Required(field, nameof(field)).PackAll(values))
            Check(ambit_worker_set_values(Handle, pinned, count, field.Key, group, memory, field.Size));
    }

    public void Remove<T>(ulong id, Field<T> field) => Check(ambit_worker_remove_value(Handle, id, Required(field, nameof(field)).Key));

    public bool TryGet<T>(ulong id, Field<T> field, out T value)
    {
        fixed (byte* memory = Required(field, nameof(field)).Room())
            return field.Unpack(Found(ambit_worker_get_value(Handle, id, field.Key, memory, field.Size)), memory, out value);
    }

    public void SetField(ulong id, uint index, ReadOnlySpan<byte> value, Audience audience = Audience.Everyone, ulong group = 0)
    {
        fixed (byte* bytes = value)
            Check(ambit_worker_set_field(Handle, id, index, audience, group, bytes, (nuint)value.Length));
    }

    /// <summary>Sets a sampled field of each entity, from values of one size that follow each other.</summary>
    public void SetSampled(ReadOnlySpan<ulong> ids, uint index, ReadOnlySpan<byte> values, Audience audience = Audience.Everyone, ulong group = 0)
    {
        int size = ids.IsEmpty ? 0 : values.Length / ids.Length;
        if (size * ids.Length != values.Length)
            throw new ArgumentException($"{values.Length} bytes do not make {ids.Length} values of one size", nameof(values));
        if (ids.IsEmpty)
            return;
        fixed (ulong* pinned = ids)
        fixed (byte* bytes = values)
            Check(ambit_worker_set_sampled(Handle, pinned, (nuint)ids.Length, index, audience, group, bytes, (nuint)size));
    }

    public void RemoveField(ulong id, uint index) => Check(ambit_worker_remove_field(Handle, id, index));

    /// <summary>The bytes live until the field changes or the entity goes.</summary>
    public bool TryGetField(ulong id, uint index, out ReadOnlySpan<byte> value)
    {
        byte* data = null;
        int size = ambit_worker_get_field(Handle, id, index, &data);
        value = Found(size) ? new ReadOnlySpan<byte>(data, size) : default;
        return size >= 0;
    }
}
