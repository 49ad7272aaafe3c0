// The geometries that parts are drawn with. Each fills a unit cube about the origin.
import * as THREE from "three";
import type { Mesh } from "tumble-client";

const CREASE = Math.cos((35 * Math.PI) / 180); // faces that meet more sharply keep their edge

/** A position and a normal for each corner of each triangle. */
export function creased({ points, corners }: Mesh): THREE.BufferGeometry {
    const faces: THREE.Vector3[] = [];
    const around: THREE.Vector3[][] = Array.from({ length: points.length / 3 }, () => []);
    const point = (corner: number): THREE.Vector3 => new THREE.Vector3().fromArray(points, 3 * corners[corner]);
    for (let i = 0; i < corners.length; i += 3) {
        const face = point(i + 1)
            .sub(point(i))
            .cross(point(i + 2).sub(point(i)))
            .normalize();
        faces.push(face);
        // A fan of thousands would take quadratic time.
        for (let k = 0; k < 3; k++) if (around[corners[i + k]].length < 32) around[corners[i + k]].push(face);
    }
    const positions = new Float32Array(3 * corners.length),
        normals = new Float32Array(3 * corners.length);
    corners.forEach((index, corner) => {
        const face = faces[Math.floor(corner / 3)],
            normal = face.clone().multiplyScalar(0.001);
        for (const other of around[index]) if (other.dot(face) > CREASE) normal.add(other);
        normal.normalize().toArray(normals, 3 * corner);
        point(corner).toArray(positions, 3 * corner);
    });
    return new THREE.BufferGeometry()
        .setAttribute("position", new THREE.BufferAttribute(positions, 3))
        .setAttribute("normal", new THREE.BufferAttribute(normals, 3));
}

/** With its bounding box as the unit cube. */
export function stretched({ points, corners }: Mesh): Mesh {
    const bounds = new THREE.Box3().setFromArray(points);
    const middle = bounds.getCenter(new THREE.Vector3()).toArray(),
        size = bounds.getSize(new THREE.Vector3()).toArray();
    return { points: points.map((x, i) => (x - middle[i % 3]) / (size[i % 3] || 1)), corners };
}

function wedge(): THREE.BufferGeometry {
    const points = [-1, -1, -1, 1, -1, -1, 1, -1, 1, -1, -1, 1, -1, 1, 1, 1, 1, 1].map((x) => x / 2);
    const corners = [0, 1, 2, 0, 2, 3, 3, 2, 5, 3, 5, 4, 0, 4, 5, 0, 5, 1, 0, 3, 4, 1, 5, 2];
    return creased({ points: new Float32Array(points), corners: new Uint32Array(corners) });
}

function coil(): THREE.BufferGeometry {
    const TURNS = 7,
        STEPS = 14 * TURNS;
    const helix = new THREE.CatmullRomCurve3(
        Array.from({ length: STEPS + 1 }, (_, step) => {
            const t = step / STEPS,
                angle = 2 * Math.PI * TURNS * t,
                radius = 0.42 * Math.min(1, 25 * t, 25 * (1 - t));
            return new THREE.Vector3(radius * Math.cos(angle), 3 * (t - 0.5), radius * Math.sin(angle));
        }),
    );
    return new THREE.TubeGeometry(helix, STEPS, 0.08, 5).scale(1, 1 / 3, 1);
}

export const SHAPES: Record<string, () => THREE.BufferGeometry> = {
    box: () => new THREE.BoxGeometry(1, 1, 1),
    // With no ring on its equator, the shader can pull its halves apart into a capsule.
    sphere: () => new THREE.SphereGeometry(0.5, 24, 15),
    cylinder: () => new THREE.CylinderGeometry(0.5, 0.5, 1, 32),
    cone: () => new THREE.CylinderGeometry(1e-4, 0.5, 1, 24, 3),
    wedge,
    coil,
    strand: () => new THREE.CylinderGeometry(0.5, 0.5, 1, 6),
    bead: () => new THREE.SphereGeometry(0.5, 8, 5),
};

/** The geometry for a part's shape, and its size: three scales, and how far its halves are pulled apart. */
export function fit(shape: string, [x, y, z]: Float32Array): [string, number[]] {
    const across = Math.min(x, z),
        least = Math.min(across, y);
    switch (shape) {
        case "sphere":
            return [shape, [x, x, x, 0]];
        case "capsule":
            return ["sphere", [least, least, least, y - least]];
        case "cylinder":
        case "cone":
            return [shape, [across, y, across, 0]];
        case "wedge":
            return [shape, [x, y, z, 0]];
        default:
            return ["box", [x, y, z, 0]];
    }
}
