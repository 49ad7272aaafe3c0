// Where the page looks from: flying freely, or on a boom behind the player's character.
import * as THREE from "./three.js";

/** @typedef {import("./world.js").World} World */

const STEEPEST = 1.57;
const clamp = (/** @type {number} */ x, /** @type {number} */ low, /** @type {number} */ high) =>
    Math.max(low, Math.min(high, x));

/**
 * The middle and the size of what there is to see: spawns and what can move, or else everything.
 * @param {World} world
 */
function pointOfInterest(world) {
    const all = [...world.instances.values()].filter(({ row, shown, family }) =>
        row || (shown && family === "Character"));
    const lively = all.filter(({ properties, className }) => !properties.anchored || className === "SpawnLocation");
    const chosen = lively.length ? lively : all;
    if (!chosen.length) return { center: new THREE.Vector3(), radius: 20 * world.stud };
    // A few that have strayed do not count.
    const strays = Math.floor(chosen.length / 50), [low, high] = [new THREE.Vector3(), new THREE.Vector3()];
    for (let axis = 0; axis < 3; axis++) {
        const places = Float32Array.from(chosen, ({ pose }) => pose[axis]).sort();
        low.setComponent(axis, places[strays]);
        high.setComponent(axis, places[places.length - 1 - strays]);
    }
    const largest = chosen.reduce((most, { properties }) => Math.max(most, ...(properties.size || [])), 0);
    return { radius: Math.max(low.distanceTo(high) / 2, largest / 2, 22 * world.stud), center: low.lerp(high, 0.5) };
}

export class Camera {
    constructor() {
        this.eye = new THREE.Vector3(0, 20, 60);
        this.turn = new THREE.Quaternion();
        this.yaw = 0;
        this.pitch = -0.3;
        /** About how far away its subject is. */
        this.range = 60;
        this.head = new THREE.Vector3();
        this.boom = new THREE.Vector3();
        this.zoom = 1;
        this.seatedShare = 0;
        this.clearShare = 1;
        this.secondsSinceLook = Infinity;
        this.followed = 0;
        /** It was placed by hand, so it is not framed again. */
        this.placed = false;
    }

    ahead() {
        return new THREE.Vector3(0, 0, -1).applyQuaternion(this.turn);
    }

    /**
     * @param {number} right
     * @param {number} down
     */
    look(right, down) {
        this.yaw -= right;
        this.pitch = clamp(this.pitch - down, -STEEPEST, STEEPEST);
        this.turn.setFromEuler(new THREE.Euler(this.pitch, this.yaw, 0, "YXZ"));
        if (right || down) this.secondsSinceLook = 0;
    }

    /** @param {number[]} place X, Y and Z, and the yaw and the pitch in degrees. */
    put([x, y, z, yaw = 0, pitch = 0]) {
        this.eye.set(x, y, z);
        Object.assign(this, { yaw: yaw * Math.PI / 180, pitch: pitch * Math.PI / 180, placed: true });
        this.look(0, 0);
    }

    /** @param {World} world */
    frame(world) {
        const { center, radius } = pointOfInterest(world);
        Object.assign(this, world.flat ? { yaw: 0, pitch: -0.05 } : { yaw: -0.45, pitch: -0.36 });
        this.look(0, 0);
        this.range = 1.45 * radius;
        this.eye.copy(center).addScaledVector(this.ahead(), -this.range);
    }

    /**
     * @param {import("./controls.js").Controls} controls
     * @param {number} seconds
     * @param {number} stud
     */
    fly(controls, seconds, stud) {
        const { right, forward, up } = controls.axes(), [across, down, wheel] = controls.takeMouse();
        this.look(across, down);
        const way = new THREE.Vector3(right, 0, -forward).applyQuaternion(this.turn).add(new THREE.Vector3(0, up, 0));
        const speed = Math.max(50 * stud, this.range / 3) * (controls.isDown("fast") ? 4 : 1);
        this.eye.addScaledVector(way, speed * seconds).addScaledVector(this.ahead(), -wheel * speed / 4);
        this.placed = this.placed || Boolean(way.length() || across || down || wheel);
        if (way.length() || wheel) {
            this.range += (80 * stud - this.range) * Math.min(1, seconds / 4 + Math.abs(wheel) / 10);
        }
    }

    /**
     * @param {import("./controls.js").Controls} controls
     * @param {number} seconds
     * @param {import("./world.js").Instance} character
     * @param {boolean} flat
     * @param {number} clear The share of the boom that nothing blocks.
     */
    follow(controls, seconds, { key, pose, properties: { height, mode } }, flat, clear) {
        const ease = (/** @type {number} */ rate) => 1 - Math.exp(-rate * seconds);
        const facing = new THREE.Vector3(0, 0, -1).applyQuaternion(new THREE.Quaternion().fromArray(pose, 3));
        const head = new THREE.Vector3(pose[0], pose[1] + 0.55 * height, pose[2]),
            heading = Math.atan2(-facing.x, -facing.z);
        const [across, down, wheel] = controls.takeMouse();
        if (key !== this.followed) Object.assign(this, { followed: key, yaw: heading, pitch: flat ? -0.08 : -0.3 });
        if (head.distanceTo(this.head) > 4 * height) this.head.copy(head);
        // Jumps are smoothed, and running is not.
        this.head.set(head.x, this.head.y + (head.y - this.head.y) * ease(12), head.z);
        this.secondsSinceLook += seconds;
        const off = Math.atan2(Math.sin(heading - this.yaw), Math.cos(heading - this.yaw));
        if (mode === "seated" && this.secondsSinceLook > 1) this.yaw += off * ease(4);
        if (flat) this.yaw = 0;
        this.look(flat ? 0 : across, down);
        this.zoom = clamp(this.zoom * 1.15 ** wheel, 0.3, 8);
        this.seatedShare += (Number(mode === "seated") - this.seatedShare) * ease(3);
        this.range = height * this.zoom * (flat ? 9 : 4 + 1.6 * this.seatedShare);
        this.clearShare = flat ? 1 : Math.min(clear, this.clearShare + (1 - this.clearShare) * ease(3));
        this.boom.copy(this.ahead()).multiplyScalar(-this.range);
        this.eye.copy(this.head).addScaledVector(this.boom, Math.max(0.05, this.clearShare - 0.04));
        this.placed = true;
    }
}
