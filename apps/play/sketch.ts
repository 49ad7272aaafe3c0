// Shapes that last for one frame: limbs, ropes and the marks of overlays.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import { type Batch, FINISH, MARK, PAINT, SIZE } from "./batches.js";
import { SHAPES } from "./shapes.js";
import type { Stage, Style } from "./stage.js";

export interface Pen {
    style: Style;
    paint: number[];
    finish: number[];
}

const UP = new THREE.Vector3(0, 1, 0);
const way = new THREE.Vector3(),
    middle = new THREE.Vector3(),
    along = new THREE.Quaternion();

/** A point of an instance, in the world. */
export function pointOn({ pose }: Instance, offset: ArrayLike<number>): THREE.Vector3 {
    return new THREE.Vector3().fromArray(offset).applyQuaternion(along.fromArray(pose, 3)).add(way.fromArray(pose));
}

export class Sketch {
    /** By style and shape. */
    private readonly batches: Record<string, Record<string, Batch>> = { solid: {}, overlay: {} };

    constructor(private readonly stage: Stage) {}

    clear(): void {
        for (const byShape of Object.values(this.batches)) for (const batch of Object.values(byShape)) batch.count = 0;
    }

    put(shape: string, pen: Pen, place: THREE.Vector3, turn: THREE.Quaternion, size: number[]): void {
        const byShape = this.batches[pen.style];
        if (!byShape[shape]) byShape[shape] = this.stage.batch(`sketched ${shape}`, pen.style, SHAPES[shape]);
        const at = byShape[shape].append(),
            { floats } = byShape[shape];
        place.toArray(floats, at);
        turn.toArray(floats, at + 3);
        floats.set(size, at + SIZE);
        floats.set(pen.paint, at + PAINT);
        floats.set(pen.finish, at + FINISH);
        floats[at + MARK] = -1;
    }

    /** A shape whose Y runs between two points. A sphere becomes a capsule around them. */
    span(shape: string, pen: Pen, from: THREE.Vector3, to: THREE.Vector3, width: number): void {
        const length = way.subVectors(to, from).length(),
            round = shape === "sphere" || shape === "bead";
        along.setFromUnitVectors(UP, length ? way.multiplyScalar(1 / length) : UP);
        middle.addVectors(from, to).multiplyScalar(0.5);
        this.put(shape, pen, middle, along, round ? [width, width, width, length] : [width, length || 1e-6, width, 0]);
    }
}
