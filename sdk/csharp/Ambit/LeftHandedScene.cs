using System.Collections.Generic;

namespace Ambit;

/// <summary>Keeps one object of a left-handed engine for each entity that is drawn. The engine fills in four calls.</summary>
public abstract class LeftHandedScene<T> where T : class
{
    private readonly Dictionary<ulong, Shown> shown = [];
    private readonly List<ulong> gone = [];
    private long frames;

    /// <summary>The absolute position of the engine's zero.</summary>
    public Vec3 Origin { get; private set; }

    /// <summary>Null if the entity has no object.</summary>
    public T? Find(ulong id) => shown.TryGetValue(id, out Shown? entry) ? entry.Item : null;

    /// <summary>Draws a frame around the avatar, or without one, around the absolute <paramref name="camera"/>.</summary>
    public void Draw(Client client, Vec3 camera = default)
    {
        ClientWorld world = Arguments.Required(client, nameof(client)).World.GetValueOrDefault();
        Frame frame = client.Draw(world.Avatar, camera);
        Vec3f shift = LeftHanded.ToEngine(Origin, frame.Origin);
        Origin = frame.Origin;
        if (shift.X != 0 || shift.Y != 0 || shift.Z != 0)
            Shift(shift);
        frames++;
        for (int i = 0; i < frame.Count; i++)
        {
            Pose3f pose = frame.Render[i];
            if (Show(frame.Ids[i], frame.Kinds[i]) is T item)
                Place(item, LeftHanded.Mirror(pose.Position), LeftHanded.ToEngine(pose.Rotation, world.Rotation));
        }
        if (shown.Count > frame.Count)
            RemoveUndrawn();
    }

    /// <summary>Removes every object.</summary>
    public void Clear()
    {
        frames++;
        RemoveUndrawn();
    }

    /// <summary>Null shows nothing for the entity. One that changes its kind is removed and made again.</summary>
    protected abstract T? Create(ulong id, ushort kind);

    protected abstract void Place(T item, Vec3f position, Rotation quaternion);

    protected abstract void Remove(T item);

    /// <summary>The origin has moved: add this to the position of all that is not an entity.</summary>
    protected abstract void Shift(Vec3f offset);

    private T? Show(ulong id, ushort kind)
    {
        if (!shown.TryGetValue(id, out Shown? entry) || entry.Kind != kind)
        {
            Hide(id);
            shown[id] = entry = new Shown { Item = Create(id, kind), Kind = kind };
        }
        entry.Frame = frames;
        return entry.Item;
    }

    private void Hide(ulong id)
    {
        if (shown.Remove(id, out Shown? entry) && entry.Item != null)
            Remove(entry.Item);
    }

    private void RemoveUndrawn()
    {
        gone.Clear();
        foreach (KeyValuePair<ulong, Shown> entry in shown)
            if (entry.Value.Frame != frames)
                gone.Add(entry.Key);
        foreach (ulong id in gone)
            Hide(id);
    }

    private sealed class Shown
    {
        internal T? Item;
        internal ushort Kind;
        internal long Frame;
    }
}
