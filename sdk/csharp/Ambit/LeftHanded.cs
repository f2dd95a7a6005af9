using System;

namespace Ambit;

/// <summary>Between Ambit's space and that of an engine such as Unity: left-handed, Y up, +Z forward, in floats
/// around a render origin. Z is mirrored, so forward stays forward and right stays right.</summary>
public static class LeftHanded
{
    public static Vec3f Mirror(Vec3f vector) => new(vector.X, vector.Y, -vector.Z);

    /// <summary>Subtracts in double, and narrows to float last.</summary>
    public static Vec3f ToEngine(Vec3 absolute, Vec3 origin) => Mirror(Native.ambit_point_to_render(origin, absolute));

    public static Vec3 FromEngine(Vec3f position, Vec3 origin) => Native.ambit_point_from_render(origin, Mirror(position));

    /// <summary>The engine's quaternion.</summary>
    public static Rotation ToEngine(Rotation rotation, RotationKind kind) => MirrorTurn(rotation.ToQuaternion(kind));

    /// <summary>From the engine's unit quaternion. Yaw and Look keep where it faces, and drop the roll.</summary>
    public static Rotation FromEngine(Rotation quaternion, RotationKind kind)
    {
        Rotation q = MirrorTurn(quaternion);
        double backX = 2.0 * (q.X * q.Z + q.W * q.Y), backY = 2.0 * (q.Y * q.Z - q.W * q.X), backZ = 1 - 2.0 * (q.X * q.X + q.Y * q.Y);
        double level = Math.Sqrt(backX * backX + backZ * backZ);
        // Straight up or down, only the right hand still shows the yaw.
        double yaw = level > 1e-3 ? Math.Atan2(backX, backZ) : Math.Atan2(2.0 * (q.W * q.Y - q.X * q.Z), 1 - 2.0 * (q.Y * q.Y + q.Z * q.Z));
        return kind switch
        {
            RotationKind.None => default,
            RotationKind.Yaw => Rotation.Look((float)yaw),
            RotationKind.Look => Rotation.Look((float)yaw, (float)Math.Atan2(-backY, level)),
            RotationKind.Quaternion => q,
            _ => throw new ArgumentOutOfRangeException(nameof(kind), "give the world's kind of rotation"),
        };
    }

    private static Rotation MirrorTurn(Rotation q) => new(-q.X, -q.Y, q.Z, q.W);
}
