// The pieces that models are built from.
import * as THREE from "three";

type Triple = readonly [number, number, number];

export const painted = (color: THREE.ColorRepresentation, roughness = 0.5) =>
    new THREE.MeshStandardMaterial({ color, roughness, metalness: 0.2 });

export const glowing = (color: THREE.ColorRepresentation) => new THREE.MeshBasicMaterial({ color, toneMapped: false });

export function part(shape: THREE.BufferGeometry, material: THREE.Material, position: Triple = [0, 0, 0]): THREE.Mesh {
    const mesh = new THREE.Mesh(shape, material);
    mesh.position.set(...position);
    mesh.castShadow = mesh.receiveShadow = !(material instanceof THREE.MeshBasicMaterial); // what glows has none
    return mesh;
}

export function box(size: Triple, material: THREE.Material, position?: Triple): THREE.Mesh {
    return part(new THREE.BoxGeometry(...size), material, position);
}

export function drawnTexture(width: number, height: number, draw: (pen: CanvasRenderingContext2D) => void) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const pen = canvas.getContext("2d");
    if (pen) draw(pen);
    const texture = new THREE.CanvasTexture(canvas);
    texture.colorSpace = THREE.SRGBColorSpace;
    texture.anisotropy = 4;
    return texture;
}

/** Takes an object out of its scene, and frees what it holds on the GPU. */
export function discard(object: THREE.Object3D): void {
    object.removeFromParent().traverse((child) => {
        if (child instanceof THREE.Mesh) (child.geometry as THREE.BufferGeometry).dispose();
        if (child instanceof THREE.Mesh) (child.material as THREE.Material).dispose();
        if (child instanceof THREE.Sprite) child.material.map?.dispose();
        if (child instanceof THREE.Sprite) child.material.dispose();
    });
}
