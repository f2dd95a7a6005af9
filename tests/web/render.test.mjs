// The render origin and its helpers. Matrices are checked against three.js, which computes in double.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as ambit from "../../client_api/typescript/dist/index.js";
import { PACKAGE } from "./support/programs.mjs";

const three = await import(pathToFileURL(join(PACKAGE, "node_modules/three/build/three.core.js")));

const at = (x, y = 0, z = 0) => ({ x, y, z });
const MOON = at(384_400_000, -1024, 2048);
const nearMoon = (x, y, z) => at(MOON.x + x, MOON.y + y, MOON.z + z);

function assertClose(actual, expected, tolerance) {
    assert.equal(actual.length, expected.length);
    actual.forEach((value, n) => assert.ok(Math.abs(value - expected[n]) <= tolerance, `${actual} is not ${expected}`));
}

test("a cell origin moves only past the hysteresis, and reports its shift", () => {
    const origin = new ambit.RenderOrigin();
    const story = [700, 768, 769, 300, 255, -1536].map((x) => [origin.update(at(x)), origin.current.x, origin.shift.x]);
    const still = [false, 0, 0];
    assert.deepEqual(story, [
        still,
        still,
        [true, 1024, 1024],
        [false, 1024, 0],
        [true, 0, -1024],
        [true, -2048, -2048],
    ]);
    assert.throws(() => origin.update(at(NaN)), { code: "ENOTFINITE" });
    origin.configure({ mode: "cell", cellM: 1000 });
    assert.deepEqual([origin.update(at(-2040)), origin.current.x, origin.previous.x], [true, -2000, -2048]);
});

test("points and transforms keep their millimetres at the Moon", () => {
    const transform = { position: nearMoon(0.125, 1, 2), rotation: [0, 0, 0, 1] };
    assert.deepEqual(ambit.eyePosition(MOON, transform), at(0.125, 1, 2));
    assert.deepEqual(ambit.transformFromRender(MOON, ambit.transformToRender(MOON, transform)), transform);
    assert.deepEqual(ambit.poseFromContainer(MOON, { ...transform, position: at(0.125, 1, 2) }), transform);
    assert.deepEqual(
        ambit.pointsToRender(MOON, Float64Array.of(384_400_000.125, 0, 0)),
        Float32Array.of(0.125, 1024, -2048),
    );
});

test("a box is rounded outwards, by one float at most", () => {
    for (const value of [0.1, -0.1, 0.7, -0.7, 1e-60, -1e-60, 100_000.001]) {
        const { min, max } = ambit.boxToRender(at(0), { min: at(value), max: at(value) });
        assert.ok(min.x < value && value < max.x);
        assert.equal(max.x - min.x, ambit.floatStep(value));
    }
});

test("a clip plane passes through the same points in render space", () => {
    const plane = { normal: at(1), d: -(MOON.x + 2.5) };
    assert.deepEqual(ambit.frustumToRender(MOON, [plane]), [{ normal: at(1), d: -2.5 }]);
    assert.deepEqual(ambit.frustumFromRender(MOON, ambit.frustumToRender(MOON, [plane])), [plane]);
});

test("matrices are made in double and narrowed last", () => {
    const turn = (...angles) => new three.Quaternion().setFromEuler(new three.Euler(...angles)).toArray();
    const object = { position: nearMoon(3.001, 4, -20), rotation: turn(0.3, 1, -2), scale: at(1, 2, 3) };
    const camera = { position: nearMoon(1, 2.002, 3), rotation: turn(-0.2, 0.4, 0.1) };
    const matrixOf = ({ position, rotation, scale = at(1, 1, 1) }) =>
        new three.Matrix4().compose(
            new three.Vector3().subVectors(position, MOON),
            new three.Quaternion(...rotation),
            scale,
        );
    const [world, view] = [matrixOf(object), matrixOf(camera).invert()];
    const lens = new three.PerspectiveCamera(60, 1.5, 0.1, 100).projectionMatrix;
    const product = (...matrices) => matrices.reduce((all, next) => all.multiply(next), new three.Matrix4()).elements;

    assertClose(ambit.worldMatrix(MOON, object), world.elements, 1e-5);
    assertClose(ambit.viewMatrix(MOON, camera), view.elements, 1e-5);
    assertClose(ambit.viewProjectionMatrix(MOON, camera, lens.elements), product(lens, view), 1e-5);
    assertClose(ambit.worldViewMatrix(object, camera), product(view, world), 1e-5);
    assertClose(ambit.worldViewProjectionMatrix(object, camera, lens.elements), product(lens, view, world), 1e-5);
    const absolute = world.clone().setPosition(...Object.values(object.position)).elements;
    assertClose(ambit.matrixFromRender(MOON, ambit.matrixToRender(MOON, absolute)), absolute, 1e-5);
});

test("poses compose, come apart and mix the short way round", () => {
    const parent = { position: at(10), rotation: [Math.PI / 2, 0, 0, 0] };
    const absolute = ambit.poseCompose("yaw", parent, { position: at(0, 0, -1), rotation: [Math.PI, 0, 0, 0] });
    assertClose([...Object.values(absolute.position), absolute.rotation[0]], [9, 0, 0, -Math.PI / 2], 1e-12);
    assertClose(Object.values(ambit.poseRelative("yaw", parent, absolute).position), [0, 0, -1], 1e-12);
    assertClose(ambit.rotationMix("yaw", [3, 0, 0, 0], [-3, 0, 0, 0], 0.25), [3 + (Math.PI - 3) / 2, 0, 0, 0], 1e-12);
    const half = ambit.rotationMix("quaternion", [0, 0, 0, 1], [0, -Math.SQRT1_2, 0, -Math.SQRT1_2], 0.5);
    assertClose(half, [0, Math.sin(Math.PI / 8), 0, Math.cos(Math.PI / 8)], 1e-12);
    const look = new three.Quaternion().setFromEuler(new three.Euler(0.3, 1, 0, "YXZ"));
    assertClose(ambit.rotationToQuaternion("look", [1, 0.3, 1.7, 0]), look.toArray(), 1e-12);
});

test("a split and a cell offset hold what one float cannot", () => {
    const point = at(384_400_000.123, -0.5, -1e-9);
    const { high, low } = ambit.pointSplit(point);
    assert.ok(high.x === 384_400_000 && Math.abs(low.x - 0.123) < 1e-7);
    const offset = ambit.pointToCell(point, 1024);
    assert.deepEqual([offset.cell, offset.local.y, offset.local.z], [at(375_390, -1, 0), 1023.5, 0]);
    assertClose(Object.values(ambit.pointFromCell(offset, 1024)), Object.values(point), 1e-4);
    assert.throws(() => ambit.pointToCell(point, 0), { code: "EINVAL" });
});

test("float steps and budgets agree", () => {
    assert.deepEqual([100_000, 384_400_000, 2 ** 53 - 1, 1e39].map(ambit.floatStep), [2 ** -7, 32, 2 ** 29, Infinity]);
    assert.deepEqual([0.001, 0, NaN].map(ambit.floatBudget), [16384, 0, 0]);
    assert.ok(ambit.viewIsSafe(MOON, { position: nearMoon(700, 0, 0) }, 15_000, 16384));
    assert.ok(
        !ambit.objectIsSafe(MOON, nearMoon(0, 16_000, 0), 500, 16384) &&
            !ambit.objectIsSafe(MOON, at(NaN), 0, Infinity),
    );
});
