// Ropes, rods and springs as things; and the overlay that marks every constraint and the chosen part.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import { finishOf, paintOf } from "./finishes.js";
import { type Pen, type Sketch, pointOn } from "./sketch.js";
import type { World } from "./world.js";

const ROPE_PIECES = 12,
    ORIGIN = [0, 0, 0];
const ROPE: Pen = { style: "solid", paint: paintOf(0xc9a86a), finish: finishOf("fabric") };
const STEEL: Pen = { style: "solid", paint: paintOf(0xb8bec8), finish: finishOf("metal") };

export function marker(color: number): Pen {
    return { style: "overlay", paint: paintOf(color, 0.9), finish: finishOf("neon") };
}

const WELD = marker(0x35e0ff),
    JOINT = marker(0xffd21f),
    MOVER = marker(0xff4fd8),
    OFF = marker(0xff3b30);
const CHOSEN = marker(0xffffff);

/** The part at one end of a constraint, and the point that it acts at. */
function endOf({ properties, parent }: Instance, end: number): { part: Instance; point: THREE.Vector3 } | null {
    const attachment: Instance | null = properties[`attachment${end}`];
    const part: Instance | null = attachment ? attachment.parent : (properties[`part${end}`] ?? (end ? null : parent));
    if (!part?.inWorkspace || !part.properties.size) return null;
    return {
        part,
        point: pointOn(part, attachment ? attachment.properties.position : properties[`pivot${end}`] || ORIGIN),
    };
}

/** Slack hangs as a parabola of about the rope's length. */
function drawRope(sketch: Sketch, from: THREE.Vector3, to: THREE.Vector3, length: number, width: number): void {
    const gap = from.distanceTo(to),
        slack = Math.max(0, length - gap);
    const sag =
        (Math.sqrt((3 * gap * slack) / 8 + (slack * slack) / 4) * Math.hypot(to.x - from.x, to.z - from.z, 1e-3)) /
        (gap || 1);
    const pieces = sag > width ? ROPE_PIECES : 1;
    for (let i = 1, last = from; i <= pieces; i++) {
        const t = i / pieces,
            next = from.clone().lerp(to, t);
        next.y -= 4 * sag * t * (1 - t);
        sketch.span("strand", ROPE, last, next, width);
        last = next;
    }
}

export function drawLinks(sketch: Sketch, world: World): void {
    for (const constraint of world.constraints) {
        const { className, properties } = constraint;
        if (className !== "RopeConstraint" && className !== "RodConstraint" && className !== "SpringConstraint") {
            continue;
        }
        const from = endOf(constraint, 0),
            to = endOf(constraint, 1);
        if (!from || !to || !properties.enabled) continue;
        if (className === "RopeConstraint") {
            drawRope(sketch, from.point, to.point, properties.length, 0.24 * world.stud);
        } else if (className === "RodConstraint") sketch.span("strand", STEEL, from.point, to.point, 0.3 * world.stud);
        else sketch.span("coil", STEEL, from.point, to.point, world.stud);
    }
}

/** A dot at each end, a line between them, and the axis if there is one. They keep their size on the screen. */
export function markConstraints(sketch: Sketch, world: World, eye: THREE.Vector3): void {
    for (const constraint of world.constraints) {
        const { className, properties } = constraint;
        const from = endOf(constraint, 0),
            to = endOf(constraint, 1) || from;
        if (!from || !to) continue;
        const kind = className === "WeldConstraint" ? WELD : className.endsWith("Constraint") ? JOINT : MOVER;
        const pen = properties.enabled ? kind : OFF,
            width = from.point.distanceTo(eye) / 450;
        for (const { point } of [from, to]) sketch.span("bead", pen, point, point, 3.5 * width);
        sketch.span("strand", pen, from.point, to.point, width);
        if (!properties.axis) continue;
        const attachment = properties.attachment0,
            axis = new THREE.Vector3().fromArray(properties.axis);
        if (attachment) {
            axis.set(0, 1, 0).applyQuaternion(new THREE.Quaternion().fromArray(attachment.properties.orientation));
        }
        axis.applyQuaternion(new THREE.Quaternion().fromArray(from.part.pose, 3))
            .normalize()
            .multiplyScalar(14 * width);
        sketch.span("strand", pen, from.point.clone().sub(axis), axis.add(from.point), width);
    }
}

/** The edges of its size box. */
export function markChosen(sketch: Sketch, instance: Instance, eye: THREE.Vector3): void {
    const { size, radius, height } = instance.properties;
    const extents: number[] = size ? [...size] : [2 * radius, height, 2 * radius];
    const corner = (bits: number): THREE.Vector3 =>
        pointOn(
            instance,
            extents.map((side, i) => side * (((bits >> i) & 1) - 0.5)),
        );
    const width = pointOn(instance, ORIGIN).distanceTo(eye) / 450;
    for (let bits = 0; bits < 8; bits++) {
        for (const axis of [1, 2, 4]) {
            if (!(bits & axis)) sketch.span("strand", CHOSEN, corner(bits), corner(bits | axis), width);
        }
    }
}
