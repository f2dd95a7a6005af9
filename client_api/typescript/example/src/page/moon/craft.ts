// The ship and its escorts. Models face -Z.
import * as THREE from "three";
import { box, drawnTexture, glowing, painted, part } from "../parts.js";

function solarCells(): THREE.Material {
    const map = drawnTexture(256, 64, (pen) => {
        pen.fillStyle = "#9fb4d8";
        pen.fillRect(0, 0, 256, 64);
        pen.fillStyle = "#17388c";
        for (let x = 0; x < 256; x += 16) for (let y = 0; y < 64; y += 16) pen.fillRect(x + 1, y + 1, 14, 14);
    });
    return new THREE.MeshStandardMaterial({ map, roughness: 0.35, metalness: 0.2 });
}

function section(frontRadius: number, backRadius: number, length: number, color: string, z: number): THREE.Mesh {
    const shape = new THREE.CylinderGeometry(backRadius, frontRadius, length, 32).rotateX(Math.PI / 2);
    return part(shape, painted(color, 0.35), [0, 0, z]);
}

export function ship(): THREE.Group {
    const cells = solarCells();
    const wings = [1, 3, 5, 7].map((eighth) =>
        new THREE.Group()
            .add(box([7, 0.06, 1.9], cells, [6.4, 0, 2.2]), box([1.4, 0.14, 0.14], painted("#c3c9d6"), [2.4, 0, 2.2]))
            .rotateZ((eighth * Math.PI) / 4),
    );
    return new THREE.Group().add(
        section(0.6, 0.6, 0.5, "#565e70", -4.5),
        section(0.85, 2.5, 3, "#dfe4ee", -2.8),
        section(2.55, 2.55, 0.8, "#f4f6fa", -0.9),
        section(2.05, 2.05, 3.4, "#eceff5", 1.2),
        section(2.1, 2.1, 0.35, "#e8632c", 0.3),
        section(2.1, 1.3, 0.7, "#d9a233", 3.25),
        section(0.35, 0.95, 1.5, "#3c4150", 4.3),
        section(0.8, 0.8, 0.02, "#0b0d14", 5.06),
        ...wings,
    );
}

export function escort(): THREE.Group {
    return new THREE.Group().add(
        box([0.9, 0.9, 1.3], painted("#e0a93a", 0.3)),
        box([4.4, 0.05, 0.9], solarCells()),
        part(new THREE.SphereGeometry(0.14), glowing("#5eead4"), [0, 0.6, 0]),
    );
}
