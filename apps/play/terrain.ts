// A Terrain's height map and paint as a geometry, with a skirt around its border.
import * as THREE from "three";
import type { Named } from "tumble-client";

export const PAINTS = ["grass", "sand", "rock", "snow", "mud", "ice"];

/** The border's points in order, as columns and rows. */
function border(side: number): number[][] {
    const last = side - 1,
        steps = Array.from({ length: last }, (_, i) => i);
    return [
        ...steps.map((i) => [i, 0]),
        ...steps.map((i) => [last, i]),
        ...steps.map((i) => [last - i, last]),
        ...steps.map((i) => [0, last - i]),
    ];
}

function triangles(side: number): Uint32Array {
    const ring = 4 * (side - 1),
        corners = new Uint32Array(6 * ((side - 1) ** 2 + ring));
    let at = 0;
    const quad = (a: number, b: number, c: number, d: number): void => {
        corners.set([a, c, b, b, c, d], at);
        at += 6;
    };
    for (let row = 0; row < side - 1; row++) {
        for (let i = row * side; i < (row + 1) * side - 1; i++) quad(i, i + 1, i + side, i + side + 1);
    }
    for (let i = 0; i < ring; i++) {
        const top = side * side + 2 * i,
            next = side * side + 2 * ((i + 1) % ring);
        quad(top + 1, next + 1, top, next);
    }
    return corners;
}

export class Ground {
    readonly geometry: THREE.BufferGeometry;
    private readonly positions: Float32Array;
    private readonly normals: Float32Array;
    private readonly weights: Uint8Array[];
    private shapedBy: unknown[] = [];

    /** @param side Points along each edge. */
    constructor(readonly side: number) {
        const count = side * side + 8 * (side - 1);
        this.positions = new Float32Array(3 * count);
        this.normals = new Float32Array(3 * count);
        // One byte for its own colour and one for each paint, in two attributes of four.
        this.weights = [new Uint8Array(4 * count), new Uint8Array(4 * count)];
        this.geometry = new THREE.BufferGeometry()
            .setAttribute("position", new THREE.BufferAttribute(this.positions, 3))
            .setAttribute("normal", new THREE.BufferAttribute(this.normals, 3))
            .setAttribute("weights0", new THREE.BufferAttribute(this.weights[0], 4, true))
            .setAttribute("weights1", new THREE.BufferAttribute(this.weights[1], 4, true));
        this.geometry.setIndex(new THREE.BufferAttribute(triangles(side), 1));
    }

    /** @param share Of 255. */
    private paint(vertex: number, paint: number, share: number): void {
        this.weights[(paint >> 2) & 1][4 * vertex + (paint & 3)] += share;
    }

    /** @param unpainted 0 for its own colour, or the paint that stands for that. */
    shape({ heights, materials, size: [width, , depth] }: Named, unpainted: number): void {
        const inputs = [heights, materials, width, depth, unpainted];
        if (inputs.every((input, i) => input === this.shapedBy[i])) return;
        this.shapedBy = inputs;
        const { side, positions, normals } = this,
            last = side - 1;
        const height = (column: number, row: number): number => heights[row * side + column] || 0;
        let lowest = Infinity;
        for (const weights of this.weights) weights.fill(0);
        for (let row = 0, i = 0; row < side; row++) {
            const back = Math.max(row - 1, 0),
                front = Math.min(row + 1, last);
            for (let column = 0; column < side; column++, i++) {
                const left = Math.max(column - 1, 0),
                    right = Math.min(column + 1, last);
                positions[3 * i] = (column / last - 0.5) * width;
                positions[3 * i + 1] = height(column, row);
                positions[3 * i + 2] = (row / last - 0.5) * depth;
                normals[3 * i] = ((height(left, row) - height(right, row)) * last) / ((right - left) * width);
                normals[3 * i + 1] = 1;
                normals[3 * i + 2] = ((height(column, back) - height(column, front)) * last) / ((front - back) * depth);
                lowest = Math.min(lowest, height(column, row));
                // A little of the neighbours' paint rounds the grid's steps off.
                this.paint(i, materials[i] || unpainted, 135);
                this.paint(i, materials[row * side + left] || unpainted, 30);
                this.paint(i, materials[row * side + right] || unpainted, 30);
                this.paint(i, materials[back * side + column] || unpainted, 30);
                this.paint(i, materials[front * side + column] || unpainted, 30);
            }
        }
        this.hangSkirt(lowest - Math.max(width, depth) / 40);
        for (const attribute of Object.values(this.geometry.attributes)) attribute.needsUpdate = true;
        this.geometry.boundingSphere = null;
    }

    private hangSkirt(floor: number): void {
        const { side, positions, normals } = this;
        const outward = (i: number): number => Number(i === side - 1) - Number(i === 0);
        border(side).forEach(([column, row], i) => {
            const from = 3 * (row * side + column),
                top = side * side + 2 * i;
            for (const vertex of [top, top + 1]) {
                positions.copyWithin(3 * vertex, from, from + 3);
                normals.set([outward(column), 0, outward(row)], 3 * vertex);
                this.paint(vertex, 1 + PAINTS.indexOf("mud"), 255);
            }
            positions[3 * top + 4] = floor;
        });
    }
}
