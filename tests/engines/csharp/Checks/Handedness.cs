using System;
using System.Numerics;
using Ambit;
using static Checks.Expect;

namespace Checks
{
    internal static class Handedness
    {
        public static void Run()
        {
            PositionsAtTheMoonKeepTheirCentimetres();
            ATurnToTheLeftStaysOne();
            TurningAndMirroringCommute();
        }

        private static void PositionsAtTheMoonKeepTheirCentimetres()
        {
            Vec3 origin = new(384400000, 0, 384400000), point = origin + new Vec3(1.03125, 2, -3.0625);
            Equal(LeftHanded.ToEngine(point, origin), new Vec3f(1.03125f, 2, 3.0625f));
            Equal(LeftHanded.FromEngine(new Vec3f(1.03125f, 2, 3.0625f), origin), point);
        }

        private static void ATurnToTheLeftStaysOne()
        {
            Near(Turn(LeftHanded.ToEngine(Rotation.Look(MathF.PI / 2), RotationKind.Yaw), Vector3.UnitZ).X, -1);
            Near(Turn(LeftHanded.ToEngine(Rotation.Look(0, MathF.PI / 6), RotationKind.Look), Vector3.UnitZ).Y, 0.5);
            foreach (float pitch in new[] { -MathF.PI / 2, -1, 0, 0.3f, MathF.PI / 2 })
            {
                Rotation back = LeftHanded.FromEngine(LeftHanded.ToEngine(Rotation.Look(-2.5f, pitch), RotationKind.Look), RotationKind.Look);
                Near(back.Yaw, -2.5);
                Near(back.Pitch, pitch);
            }
        }

        private static void TurningAndMirroringCommute()
        {
            var q = Quaternion.CreateFromYawPitchRoll(0.4f, -1.1f, 2.3f);
            Rotation turn = new(q.X, q.Y, q.Z, q.W), inEngine = LeftHanded.ToEngine(turn, RotationKind.Quaternion);
            Vector3 mirror = new(1, 1, -1), point = new(1, 2, 3);
            Near(Vector3.Distance(Turn(inEngine, point * mirror), Turn(turn, point) * mirror), 0);
            Near(Vector3.Distance(Turn(LeftHanded.FromEngine(inEngine, RotationKind.Quaternion), point), Turn(turn, point)), 0);
        }

        private static Vector3 Turn(Rotation q, Vector3 point) => Vector3.Transform(point, new Quaternion(q.X, q.Y, q.Z, q.W));
    }
}
