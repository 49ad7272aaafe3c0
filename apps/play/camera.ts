// Where the page looks from: flying freely, or on a boom behind the player's character.
import * as THREE from "three";
import type { Camera as Lens, Client, Instance } from "tumble-client";
import type { Controls } from "./controls.js";
import { boundsOfInterest, rangeFor } from "./framing.js";
import type { World } from "./world.js";

const STEEPEST = 1.57,
    MOST_BOOM_HITS = 8,
    LEAST_RANGE_STUDS = 32;
const { clamp } = THREE.MathUtils;

function blocksTheView({ properties: { anchored, canCollide, water, transparency } }: Instance): boolean {
    return anchored && canCollide && !water && transparency < 0.5;
}

/** The share of the boom that nothing blocks. */
function clearShareOf(client: Client, head: THREE.Vector3, boom: THREE.Vector3): number {
    for (let hits = 0, share = 0; hits < MOST_BOOM_HITS && share < 1; hits++, share += 0.02) {
        const hit = client.raycast(
            head.clone().addScaledVector(boom, share).toArray(),
            boom
                .clone()
                .multiplyScalar(1 - share)
                .toArray(),
        );
        if (!hit) break;
        share += hit.distance / boom.length();
        if (blocksTheView(hit.instance)) return share;
    }
    return 1;
}

export class Camera {
    readonly eye = new THREE.Vector3(0, 20, 60);
    readonly turn = new THREE.Quaternion();
    yaw = 0;
    pitch = -0.3;
    /** In degrees: while no LocalScript has it, and now. */
    ownFieldOfView = 55;
    fieldOfView = this.ownFieldOfView;
    /** About how far away its subject is. */
    range = 60;
    /** It was placed by hand, so it is not framed again. */
    placed = false;
    /** Where framing is taking it. */
    private goal: THREE.Vector3 | null = null;
    private readonly head = new THREE.Vector3();
    private zoom = 1;
    private seatedShare = 0;
    private clearShare = 1;
    private secondsSinceLook = Infinity;
    private followed: { character: Instance; place: THREE.Vector3; speed: number } | null = null;

    ahead(): THREE.Vector3 {
        return new THREE.Vector3(0, 0, -1).applyQuaternion(this.turn);
    }

    /** X, Y and Z, and the yaw and the pitch in degrees. */
    put([x, y, z, yaw = 0, pitch = 0]: number[]): void {
        this.eye.set(x, y, z);
        Object.assign(this, { yaw: (yaw * Math.PI) / 180, pitch: (pitch * Math.PI) / 180, placed: true });
        this.look(0, 0);
    }

    /** It cuts to the subject while the world is still coming, and glides after it from then on. */
    frame(world: World, lens: THREE.PerspectiveCamera, cuts: boolean): void {
        if (this.placed) return;
        const bounds = boundsOfInterest(world);
        Object.assign(this, world.flat ? { yaw: 0, pitch: -0.05 } : { yaw: -0.45, pitch: -0.36 });
        this.look(0, 0);
        this.range = Math.max(rangeFor(bounds, this.turn, lens), LEAST_RANGE_STUDS * world.stud);
        const goal = bounds.getCenter(new THREE.Vector3()).addScaledVector(this.ahead(), -this.range);
        // Small stirrings would make it swim.
        if (cuts || !this.goal || goal.distanceTo(this.goal) > this.range / 8) this.goal = goal;
        if (cuts) this.eye.copy(goal);
    }

    fly(controls: Controls, seconds: number, stud: number): void {
        const { right, forward, up } = controls.axes(),
            [across, down, wheel] = controls.takeLook();
        this.look(across, down);
        const way = new THREE.Vector3(right, 0, -forward).applyQuaternion(this.turn).add(new THREE.Vector3(0, up, 0));
        const speed = Math.max(50 * stud, this.range / 3) * (controls.isDown("fast") ? 4 : 1);
        this.eye.addScaledVector(way, speed * seconds).addScaledVector(this.ahead(), (-wheel * speed) / 4);
        this.placed ||= Boolean(way.length() || across || down || wheel);
        if (!this.placed && this.goal) this.eye.lerp(this.goal, 1 - Math.exp(-2 * seconds));
        if (way.length() || wheel) {
            this.range += (80 * stud - this.range) * Math.min(1, seconds / 4 + Math.abs(wheel) / 10);
        }
    }

    follow(controls: Controls, seconds: number, { client, flat }: World, character: Instance): void {
        const {
                pose,
                properties: { height, mode },
            } = character,
            seated = mode === "seated";
        const ease = (rate: number): number => 1 - Math.exp(-rate * seconds);
        const facing = new THREE.Vector3(0, 0, -1).applyQuaternion(new THREE.Quaternion().fromArray(pose, 3));
        const head = new THREE.Vector3(pose[0], pose[1] + 0.55 * height, pose[2]);
        const heading = Math.atan2(-facing.x, -facing.z),
            [across, down, wheel] = controls.takeLook();
        if (this.hasJumped(character, Math.hypot(...(client.own?.velocity ?? [])), seconds)) {
            Object.assign(this, { yaw: heading, pitch: flat ? -0.08 : -0.3 });
            this.head.copy(head);
        }
        // Jumps are smoothed, and running is not.
        this.head.set(head.x, this.head.y + (head.y - this.head.y) * ease(12), head.z);
        this.secondsSinceLook += seconds;
        const off = Math.atan2(Math.sin(heading - this.yaw), Math.cos(heading - this.yaw));
        if (seated && this.secondsSinceLook > 1) this.yaw += off * ease(4);
        if (flat) this.yaw = 0;
        this.look(flat ? 0 : across, down);
        this.zoom = clamp(this.zoom * 1.15 ** wheel, 0.3, 8);
        this.seatedShare += (Number(seated) - this.seatedShare) * ease(3);
        this.range = height * this.zoom * (flat ? 9 : 4 + 1.6 * this.seatedShare);
        const boom = this.ahead().multiplyScalar(-this.range);
        this.clearShare = flat
            ? 1
            : Math.min(clearShareOf(client, this.head, boom), this.clearShare + (1 - this.clearShare) * ease(3));
        this.eye.copy(this.head).addScaledVector(boom, Math.max(0.05, this.clearShare - 0.04));
        this.placed = true;
    }

    /** While a LocalScript has it. */
    obey(controls: Controls, { pose }: Lens): void {
        controls.takeLook();
        this.eye.fromArray(pose);
        const { x, y } = new THREE.Euler().setFromQuaternion(this.turn.fromArray(pose, 3), "YXZ");
        Object.assign(this, { yaw: y, pitch: x, placed: true });
    }

    /** Whether it is a new character, or has gone further than its speed explains, as in a teleport. */
    private hasJumped(character: Instance, speed: number, seconds: number): boolean {
        const last = this.followed,
            place = new THREE.Vector3().fromArray(character.pose);
        this.followed = { character, place, speed };
        if (last?.character !== character) return true;
        const { height, mode } = character.properties;
        return mode !== "seated" && place.distanceTo(last.place) > (speed + last.speed) * seconds + 1.2 * height;
    }

    private look(right: number, down: number): void {
        this.yaw -= right;
        this.pitch = clamp(this.pitch - down, -STEEPEST, STEEPEST);
        this.turn.setFromEuler(new THREE.Euler(this.pitch, this.yaw, 0, "YXZ"));
        if (right || down) this.secondsSinceLook = 0;
    }
}
