// The Earth, the Moon and the stars: a scene of their own behind the craft, in thousands of kilometres.
import * as THREE from "three";
import { EARTH_RADIUS_M, MOON_DISTANCE_M, MOON_RADIUS_M } from "./system.js";

export const METRES_PER_UNIT = 1e6;
export const TO_SUN = new THREE.Vector3(0.55, 0.45, 0.7).normalize();
const STARS = 3500;

const VERTEX_SHADER = `
varying vec3 outward, toEye;
void main() {
    outward = normal;
    toEye = cameraPosition - (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}`;

const NOISE = `
uniform vec3 toSun;
varying vec3 outward, toEye;
vec3 chance(vec3 cell) {
    return fract(sin(cell * mat3(12.9, 78.2, 37.7, 39.3, 11.1, 83.2, 73.2, 52.2, 9.2)) * 4375.85);
}
float noise(vec3 p) {
    vec3 cell = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    vec4 corners = dot(cell, vec3(1.0, 57.0, 113.0)) + vec4(0.0, 57.0, 113.0, 170.0);
    vec4 x = mix(fract(sin(corners) * 4375.85), fract(sin(corners + 1.0) * 4375.85), f.x);
    return mix(mix(x.x, x.y, f.y), mix(x.z, x.w, f.y), f.z);
}
float clouds(vec3 p) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.01; weight *= 0.5, p = p.yzx * 2.1) sum += weight * noise(p);
    return sum;
}`;

const EARTH = `
void main() {
    vec3 n = normalize(outward);
    float height = clouds(n * 2.2 + 4.0), day = smoothstep(-0.15, 0.5, dot(n, toSun));
    vec3 land = mix(vec3(0.16, 0.33, 0.15), vec3(0.62, 0.52, 0.33), smoothstep(0.54, 0.68, height));
    vec3 color = mix(vec3(0.04, 0.18, 0.42), land, smoothstep(0.52, 0.53, height));
    color = mix(color, vec3(1.0), smoothstep(0.5, 0.72, clouds(n * vec3(4.0, 8.0, 4.0) + height * 3.0)));
    color = mix(color, vec3(0.4, 0.65, 1.0), pow(1.0 - max(dot(n, normalize(toEye)), 0.0), 3.0));
    gl_FragColor = vec4(color * (0.1 + day), 1.0);
}`;

const MOON = `
// The slope of one bowl with a raised rim in each cell of a grid.
vec3 craters(vec3 p) {
    vec3 random = chance(floor(p)), offset = fract(p) - 0.35 - 0.3 * random;
    float r = length(offset) / (0.08 + 0.19 * random.z * random.x + 0.04 * random.y);
    return normalize(offset) * mix(r * r, -0.35, smoothstep(0.8, 1.0, r)) * (1.0 - smoothstep(1.0, 1.25, r));
}
void main() {
    vec3 n = normalize(outward), slope = vec3(0.0);
    for (float size = 3.0; size < 90.0; size *= 1.7) slope += craters(n * size + size);
    float albedo = mix(0.45, 0.85, smoothstep(0.36, 0.56, clouds(n * 2.0 + 9.0))) * (0.75 + 0.5 * clouds(n * 24.0));
    float light = max(dot(normalize(n - 0.45 * (slope - n * dot(slope, n))), toSun), 0.0);
    light = pow(light, 0.7) * smoothstep(-0.08, 0.12, dot(n, toSun));
    gl_FragColor = vec4(vec3(1.0, 0.98, 0.95) * albedo * (0.06 + light), 1.0);
}`;

function body(radiusM: number, xM: number, surface: string): THREE.Mesh {
    const shaders = { vertexShader: VERTEX_SHADER, fragmentShader: NOISE + surface };
    const material = new THREE.ShaderMaterial({ ...shaders, uniforms: { toSun: { value: TO_SUN } } });
    const mesh = new THREE.Mesh(new THREE.SphereGeometry(radiusM / METRES_PER_UNIT, 96, 48), material);
    return mesh.translateX(xM / METRES_PER_UNIT);
}

function stars(): THREE.Points {
    const places = Array.from({ length: STARS }, () => new THREE.Vector3().randomDirection().multiplyScalar(20_000));
    const colors = places.flatMap(() => new THREE.Color().setHSL(0.6, 0.3, Math.random() ** 5).toArray());
    const shape = new THREE.BufferGeometry().setFromPoints(places);
    shape.setAttribute("color", new THREE.Float32BufferAttribute(colors, 3));
    return new THREE.Points(shape, new THREE.PointsMaterial({ size: 1.6, sizeAttenuation: false, vertexColors: true }));
}

export function skyScene(): THREE.Scene {
    return new THREE.Scene().add(stars(), body(EARTH_RADIUS_M, 0, EARTH), body(MOON_RADIUS_M, MOON_DISTANCE_M, MOON));
}
