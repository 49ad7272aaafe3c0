// The geometries that parts are drawn with. Each fills a unit cube about the origin.
import * as THREE from "./three.js";

/** @typedef {import("./world.js").MeshData} MeshData */

const CREASE = Math.cos(35 * Math.PI / 180); // faces that meet more sharply keep their edge

/**
 * A position and a normal for each corner of each triangle.
 * @param {MeshData} mesh
 */
export function creased({ points, corners }) {
    /** @type {THREE.Vector3[]} */
    const faces = [];
    /** @type {THREE.Vector3[][]} */
    const around = Array.from({ length: points.length / 3 }, () => []);
    const point = (/** @type {number} */ corner) => new THREE.Vector3().fromArray(points, 3 * corners[corner]);
    for (let i = 0; i < corners.length; i += 3) {
        const face = point(i + 1).sub(point(i)).cross(point(i + 2).sub(point(i))).normalize();
        faces.push(face);
        // A fan of thousands would take quadratic time.
        for (let k = 0; k < 3; k++) if (around[corners[i + k]].length < 32) around[corners[i + k]].push(face);
    }
    const positions = new Float32Array(3 * corners.length), normals = new Float32Array(3 * corners.length);
    corners.forEach((index, corner) => {
        const face = faces[Math.floor(corner / 3)], normal = face.clone().multiplyScalar(0.001);
        for (const other of around[index]) if (other.dot(face) > CREASE) normal.add(other);
        normal.normalize().toArray(normals, 3 * corner);
        point(corner).toArray(positions, 3 * corner);
    });
    return new THREE.BufferGeometry()
        .setAttribute("position", new THREE.BufferAttribute(positions, 3))
        .setAttribute("normal", new THREE.BufferAttribute(normals, 3));
}

function wedge() {
    const points = [-1, -1, -1, 1, -1, -1, 1, -1, 1, -1, -1, 1, -1, 1, 1, 1, 1, 1].map((x) => x / 2);
    const corners = [0, 1, 2, 0, 2, 3, 3, 2, 5, 3, 5, 4, 0, 4, 5, 0, 5, 1, 0, 3, 4, 1, 5, 2];
    return creased({ points: new Float32Array(points), corners: new Uint32Array(corners) });
}

function coil() {
    const TURNS = 7, helix = new THREE.Curve();
    helix.getPoint = (t) => {
        const angle = 2 * Math.PI * TURNS * t, radius = 0.42 * Math.min(1, 25 * t, 25 * (1 - t));
        return new THREE.Vector3(radius * Math.cos(angle), 3 * (t - 0.5), radius * Math.sin(angle));
    };
    return new THREE.TubeBufferGeometry(helix, 14 * TURNS, 0.08, 5).scale(1, 1 / 3, 1);
}

/** @type {Record<string, () => THREE.BufferGeometry>} */
export const SHAPES = {
    box: () => new THREE.BoxBufferGeometry(1, 1, 1),
    // With no ring on its equator, the shader can pull its halves apart into a capsule.
    sphere: () => new THREE.SphereBufferGeometry(0.5, 24, 15),
    cylinder: () => new THREE.CylinderBufferGeometry(0.5, 0.5, 1, 32),
    cone: () => new THREE.CylinderBufferGeometry(1e-4, 0.5, 1, 24, 3),
    wedge,
    coil,
    strand: () => new THREE.CylinderBufferGeometry(0.5, 0.5, 1, 6),
    bead: () => new THREE.SphereBufferGeometry(0.5, 8, 5),
};

/**
 * The geometry for a part's shape, and its size: three scales, and how far its halves are pulled apart.
 * @param {string} shape
 * @param {number[]} size
 * @returns {[string, number[]]}
 */
export function fit(shape, [x, y, z]) {
    const across = Math.min(x, z), least = Math.min(across, y);
    switch (shape) {
    case "sphere": return [shape, [x, x, x, 0]];
    case "capsule": return ["sphere", [least, least, least, y - least]];
    case "cylinder": case "cone": return [shape, [across, y, across, 0]];
    case "wedge": return [shape, [x, y, z, 0]];
    default: return ["box", [x, y, z, 0]];
    }
}
