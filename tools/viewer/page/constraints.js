// Ropes, rods and springs as things; and the overlay that marks every constraint and the chosen part.
import * as THREE from "./three.js";
import { finishOf, paintOf } from "./finishes.js";
import { pointOn } from "./sketch.js";

/**
 * @typedef {import("./world.js").Instance} Instance
 * @typedef {import("./world.js").World} World
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {import("./sketch.js").Pen} Pen
 */

const ROPE_PIECES = 12, ORIGIN = [0, 0, 0];
/** @type {Pen} */
const ROPE = { style: "solid", paint: paintOf(0xc9a86a), finish: finishOf("fabric") };
/** @type {Pen} */
const STEEL = { style: "solid", paint: paintOf(0xb8bec8), finish: finishOf("metal") };

/**
 * @param {number} color
 * @returns {Pen}
 */
function marker(color) {
    return { style: "overlay", paint: paintOf(color, 0.9), finish: finishOf("neon") };
}

const WELD = marker(0x35e0ff), JOINT = marker(0xffd21f), MOVER = marker(0xff4fd8), OFF = marker(0xff3b30);
const CHOSEN = marker(0xffffff);

/**
 * The part at one end of a constraint, and the point that it acts at.
 * @param {World} world
 * @param {Instance} constraint
 * @param {number} end
 */
function endOf(world, { properties, parent }, end) {
    const attachment = world.follow(properties[`attachment${end}`]);
    const part = attachment ? world.instances.get(attachment.parent)
        : world.follow(properties[`part${end}`]) || (end ? undefined : world.instances.get(parent));
    if (!part || !part.shown || !part.properties.size) return null;
    return { part,
        point: pointOn(part, attachment ? attachment.properties.position : properties[`pivot${end}`] || ORIGIN) };
}

/**
 * Slack hangs as a parabola of about the rope's length.
 * @param {Sketch} sketch
 * @param {THREE.Vector3} from
 * @param {THREE.Vector3} to
 * @param {number} length
 * @param {number} width
 */
function drawRope(sketch, from, to, length, width) {
    const gap = from.distanceTo(to), slack = Math.max(0, length - gap);
    const sag = Math.sqrt(3 * gap * slack / 8 + slack * slack / 4) *
        Math.hypot(to.x - from.x, to.z - from.z, 1e-3) / (gap || 1);
    const pieces = sag > width ? ROPE_PIECES : 1;
    for (let i = 1, last = from; i <= pieces; i++) {
        const t = i / pieces, next = from.clone().lerp(to, t);
        next.y -= 4 * sag * t * (1 - t);
        sketch.span("strand", ROPE, last, next, width);
        last = next;
    }
}

/**
 * @param {Sketch} sketch
 * @param {World} world
 */
export function drawLinks(sketch, world) {
    for (const constraint of world.all.constraints) {
        const { className, properties } = constraint;
        if (className !== "RopeConstraint" && className !== "RodConstraint" && className !== "SpringConstraint") {
            continue;
        }
        const from = endOf(world, constraint, 0), to = endOf(world, constraint, 1);
        if (!from || !to || !properties.enabled) continue;
        if (className === "RopeConstraint") {
            drawRope(sketch, from.point, to.point, properties.length, 0.24 * world.stud);
        }
        else if (className === "RodConstraint") sketch.span("strand", STEEL, from.point, to.point, 0.3 * world.stud);
        else sketch.span("coil", STEEL, from.point, to.point, world.stud);
    }
}

/**
 * A dot at each end, a line between them, and the axis if there is one. They keep their size on the screen.
 * @param {Sketch} sketch
 * @param {World} world
 * @param {THREE.Vector3} eye
 */
export function markConstraints(sketch, world, eye) {
    for (const constraint of world.all.constraints) {
        const { className, properties } = constraint;
        const from = endOf(world, constraint, 0), to = endOf(world, constraint, 1) || from;
        if (!from || !to) continue;
        const kind = className === "WeldConstraint" ? WELD : className.endsWith("Constraint") ? JOINT : MOVER;
        const pen = properties.enabled ? kind : OFF, width = from.point.distanceTo(eye) / 450;
        for (const { point } of [from, to]) sketch.span("bead", pen, point, point, 3.5 * width);
        sketch.span("strand", pen, from.point, to.point, width);
        if (!properties.axis) continue;
        const attachment = world.follow(properties.attachment0), axis = new THREE.Vector3().fromArray(properties.axis);
        if (attachment) {
            axis.set(0, 1, 0).applyQuaternion(new THREE.Quaternion().fromArray(attachment.properties.orientation));
        }
        axis.applyQuaternion(new THREE.Quaternion().fromArray(from.part.pose, 3)).normalize()
            .multiplyScalar(14 * width);
        sketch.span("strand", pen, from.point.clone().sub(axis), axis.add(from.point), width);
    }
}

/**
 * The edges of its size box.
 * @param {Sketch} sketch
 * @param {Instance} instance
 * @param {THREE.Vector3} eye
 */
export function markChosen(sketch, instance, eye) {
    const { size, radius, height } = instance.properties;
    /** @type {number[]} */
    const extents = size || [2 * radius, height, 2 * radius];
    const corner = (/** @type {number} */ bits) =>
        pointOn(instance, extents.map((side, i) => side * ((bits >> i & 1) - 0.5)));
    const width = pointOn(instance, ORIGIN).distanceTo(eye) / 450;
    for (let bits = 0; bits < 8; bits++) {
        for (const axis of [1, 2, 4]) {
            if (!(bits & axis)) sketch.span("strand", CHOSEN, corner(bits), corner(bits | axis), width);
        }
    }
}
