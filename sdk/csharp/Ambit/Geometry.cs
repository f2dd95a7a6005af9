using System;
using System.Runtime.InteropServices;

namespace Ambit;

public partial struct Vec2
{
    public Vec2(double x, double y) => (X, Y) = (x, y);
}

public partial struct Vec3
{
    public Vec3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

    public static Vec3 operator +(Vec3 a, Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vec3 operator -(Vec3 a, Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
    public static Vec3 operator *(Vec3 a, double factor) => new(a.X * factor, a.Y * factor, a.Z * factor);

    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}

public partial struct Vec3f
{
    public Vec3f(float x, float y, float z) => (X, Y, Z) = (x, y, z);

    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}

public partial struct Quat
{
    public Quat(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);
}

public partial struct Box
{
    public Box(Vec3 min, Vec3 max) => (Min, Max) = (min, max);
}

/// <summary>Four floats, whose meaning the world's <see cref="RotationKind"/> gives.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Rotation(float x, float y, float z, float w)
{
    public float X = x, Y = y, Z = z, W = w;

    public readonly float Yaw => X;
    public readonly float Pitch => Y;
    public readonly float EyeHeightMeters => Z;

    /// <summary>For the kinds Yaw and Look. A yaw of 0 faces -Z, and a pitch above 0 looks up.</summary>
    public static Rotation Look(float yaw, float pitch = 0, float eyeHeightMeters = 0) => new(yaw, pitch, eyeHeightMeters, 0);

    /// <summary>The same turn as a unit quaternion.</summary>
    public readonly unsafe Rotation ToQuaternion(RotationKind kind)
    {
        Rotation turn = this, quaternion = default;
        Native.ambit_rotation_to_quaternion(kind, &turn.X, &quaternion.X);
        return quaternion;
    }

    /// <summary>Turns the short way round.</summary>
    public static unsafe Rotation Mix(RotationKind kind, Rotation from, Rotation to, float fraction)
    {
        Native.ambit_rotation_mix(kind, &from.X, &to.X, fraction, &to.X);
        return to;
    }
}

public unsafe partial struct Pose3
{
    public Pose3(Vec3 position, Rotation rotation = default) => (Position, Rotation) = (position, rotation);

    public Pose3(double x, double y, double z) : this(new Vec3(x, y, z)) { }

    /// <summary>A child's pose in the space that its parent is in.</summary>
    public static Pose3 Compose(RotationKind kind, Pose3 parent, Pose3 local) => Native.ambit_pose_compose(kind, &parent, &local);

    public static Pose3 Relative(RotationKind kind, Pose3 parent, Pose3 absolute) =>
        Native.ambit_pose_relative(kind, &parent, &absolute);
}

public partial struct RegionGrid
{
    public static RegionGrid Uniform(double edgeMeters, bool planar) => Native.ambit_grid_uniform(edgeMeters, (byte)(planar ? 1 : 0));
}
