// Shapes that last for one frame: limbs, ropes and the marks of overlays.
import * as THREE from "./three.js";
import { FINISH, MARK, PAINT, SIZE } from "./batches.js";
import { SHAPES } from "./shapes.js";

/** @typedef {{ style: import("./stage.js").Style, paint: number[], finish: number[] }} Pen */

const UP = new THREE.Vector3(0, 1, 0);
const way = new THREE.Vector3(), middle = new THREE.Vector3(), along = new THREE.Quaternion();

/**
 * A point of an instance, in the world.
 * @param {{ pose: Float32Array }} instance
 * @param {ArrayLike<number>} offset
 */
export function pointOn({ pose }, offset) {
    return new THREE.Vector3().fromArray(offset).applyQuaternion(along.fromArray(pose, 3)).add(way.fromArray(pose));
}

export class Sketch {
    /** @param {import("./stage.js").Stage} stage */
    constructor(stage) {
        this.stage = stage;
        /** @type {Record<string, Record<string, import("./batches.js").Batch>>} By style and shape. */
        this.batches = { solid: {}, overlay: {} };
    }

    clear() {
        for (const byShape of Object.values(this.batches)) for (const batch of Object.values(byShape)) batch.count = 0;
    }

    /**
     * @param {string} shape
     * @param {Pen} pen
     * @param {THREE.Vector3} place
     * @param {THREE.Quaternion} turn
     * @param {number[]} size
     */
    put(shape, pen, place, turn, size) {
        const byShape = this.batches[pen.style];
        if (!byShape[shape]) byShape[shape] = this.stage.batch(`sketched ${shape}`, pen.style, SHAPES[shape]);
        const at = byShape[shape].append(), { floats } = byShape[shape];
        place.toArray(floats, at);
        turn.toArray(floats, at + 3);
        floats.set(size, at + SIZE);
        floats.set(pen.paint, at + PAINT);
        floats.set(pen.finish, at + FINISH);
        floats[at + MARK] = -1;
    }

    /**
     * A shape whose Y runs between two points. A sphere becomes a capsule around them.
     * @param {string} shape
     * @param {Pen} pen
     * @param {THREE.Vector3} from
     * @param {THREE.Vector3} to
     * @param {number} width
     */
    span(shape, pen, from, to, width) {
        const length = way.subVectors(to, from).length(), round = shape === "sphere" || shape === "bead";
        along.setFromUnitVectors(UP, length ? way.multiplyScalar(1 / length) : UP);
        middle.addVectors(from, to).multiplyScalar(0.5);
        this.put(shape, pen, middle, along, round ? [width, width, width, length] : [width, length || 1e-6, width, 0]);
    }
}
