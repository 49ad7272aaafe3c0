// Instancing: all that shares a geometry and a way of drawing is one buffer, and one draw call.
import * as THREE from "./three.js";

/** @typedef {{ batch: Batch, index: number }} Row */

/** @type {[string, number][]} Of a row: see shapes.js for size, finishes.js for the next two, and parts.js. */
const LAYOUT = [["place", 3], ["turn", 4], ["size", 4], ["paint", 4], ["finish", 4], ["mark", 1]];
export const SIZE = 7, PAINT = 11, FINISH = 15, MARK = 19, ROW_FLOATS = 20;
export const CASTER_LAYER = 1;

export class Batch {
    /**
     * @param {THREE.BufferGeometry} shape
     * @param {THREE.ShaderMaterial} material
     * @param {boolean} casts Whether it throws shadows.
     */
    constructor(shape, material, casts) {
        this.shape = shape;
        /** @type {Row[]} */
        this.rows = [];
        this.count = 0;
        this.stale = false;
        this.floats = new Float32Array(0);
        this.buffer = new THREE.InstancedInterleavedBuffer(this.floats, ROW_FLOATS);
        this.mesh = new THREE.Mesh(new THREE.InstancedBufferGeometry(), material);
        this.mesh.frustumCulled = false;
        if (casts) this.mesh.layers.enable(CASTER_LAYER);
    }

    grow() {
        const floats = new Float32Array(Math.max(16 * ROW_FLOATS, 2 * this.floats.length));
        floats.set(this.floats);
        this.floats = floats;
        this.buffer = new THREE.InstancedInterleavedBuffer(floats, ROW_FLOATS).setUsage(THREE.DynamicDrawUsage);
        this.mesh.geometry.dispose();
        const geometry = new THREE.InstancedBufferGeometry();
        geometry.setIndex(this.shape.index);
        for (const [name, attribute] of Object.entries(this.shape.attributes)) geometry.setAttribute(name, attribute);
        let offset = 0;
        for (const [name, size] of LAYOUT) {
            geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(this.buffer, size, offset));
            offset += size;
        }
        this.mesh.geometry = geometry;
    }

    /** Makes room for one more row, and returns its first float's place. Alone, it is for rows that last a frame. */
    append() {
        if (this.count * ROW_FLOATS === this.floats.length) this.grow();
        this.stale = true;
        return this.count++ * ROW_FLOATS;
    }

    add() {
        const row = { batch: this, index: this.append() / ROW_FLOATS };
        this.rows.push(row);
        return row;
    }

    /** @param {Row} row */
    remove(row) {
        const last = /** @type {Row} */ (this.rows.pop());
        this.count--;
        this.stale = true;
        if (last === row) return;
        this.floats.copyWithin(row.index * ROW_FLOATS, last.index * ROW_FLOATS, (last.index + 1) * ROW_FLOATS);
        last.index = row.index;
        this.rows[row.index] = last;
    }

    upload() {
        this.mesh.visible = this.count > 0;
        this.mesh.geometry.maxInstancedCount = this.count;
        if (!this.stale || !this.count) return;
        this.buffer.updateRange = { offset: 0, count: this.count * ROW_FLOATS };
        this.buffer.needsUpdate = true;
        this.stale = false;
    }
}
