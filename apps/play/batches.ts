// Instancing: all that shares a geometry and a way of drawing is one buffer, and one draw call.
import * as THREE from "three";

export interface Row {
    batch: Batch;
    index: number;
}

/** Of a row: see shapes.ts for size, finishes.ts for the next two, and parts.ts. */
const LAYOUT = { place: 3, turn: 4, size: 4, paint: 4, finish: 4, mark: 1 };
export const SIZE = 7,
    PAINT = 11,
    FINISH = 15,
    MARK = 19,
    ROW_FLOATS = 20;
export const CASTER_LAYER = 1;

export class Batch {
    readonly mesh: THREE.Mesh<THREE.InstancedBufferGeometry>;
    count = 0;
    stale = false;
    floats = new Float32Array(0);
    private readonly rows: Row[] = [];
    private buffer = new THREE.InstancedInterleavedBuffer(this.floats, ROW_FLOATS);

    constructor(
        readonly shape: THREE.BufferGeometry,
        material: THREE.ShaderMaterial,
        castsShadows: boolean,
    ) {
        this.mesh = new THREE.Mesh(new THREE.InstancedBufferGeometry(), material);
        this.mesh.frustumCulled = false;
        if (castsShadows) this.mesh.layers.enable(CASTER_LAYER);
    }

    /** Makes room for one more row, and returns its first float's place. Alone, it is for rows that last a frame. */
    append(): number {
        if (this.count * ROW_FLOATS === this.floats.length) this.grow();
        this.stale = true;
        return this.count++ * ROW_FLOATS;
    }

    add(): Row {
        const row = { batch: this, index: this.append() / ROW_FLOATS };
        this.rows.push(row);
        return row;
    }

    remove(row: Row): void {
        const last = this.rows.pop()!;
        this.count--;
        this.stale = true;
        if (last === row) return;
        this.floats.copyWithin(row.index * ROW_FLOATS, last.index * ROW_FLOATS, (last.index + 1) * ROW_FLOATS);
        last.index = row.index;
        this.rows[row.index] = last;
    }

    upload(): void {
        this.mesh.visible = this.count > 0;
        this.mesh.geometry.instanceCount = this.count;
        if (!this.stale || !this.count) return;
        this.buffer.clearUpdateRanges();
        this.buffer.addUpdateRange(0, this.count * ROW_FLOATS);
        this.buffer.needsUpdate = true;
        this.stale = false;
    }

    private grow(): void {
        const floats = new Float32Array(Math.max(16 * ROW_FLOATS, 2 * this.floats.length));
        floats.set(this.floats);
        this.floats = floats;
        this.buffer = new THREE.InstancedInterleavedBuffer(floats, ROW_FLOATS).setUsage(THREE.DynamicDrawUsage);
        this.mesh.geometry.dispose();
        const geometry = new THREE.InstancedBufferGeometry();
        geometry.setIndex(this.shape.index);
        for (const [name, attribute] of Object.entries(this.shape.attributes)) geometry.setAttribute(name, attribute);
        let offset = 0;
        for (const [name, size] of Object.entries(LAYOUT)) {
            geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(this.buffer, size, offset));
            offset += size;
        }
        this.mesh.geometry = geometry;
    }
}
