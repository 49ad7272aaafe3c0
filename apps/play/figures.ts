// Characters: the limbs of a rig, or else a small figure that fits the capsule and is animated from how it moves.
import * as THREE from "three";
import { Color, type Instance, type Limb } from "tumble-client";
import { finishOf, paintOf } from "./finishes.js";
import { fit } from "./shapes.js";
import type { Pen, Sketch } from "./sketch.js";

interface Gait {
    last: THREE.Vector3;
    speed: number;
    rise: number;
    stride: number;
    angles: number[];
}

const RIGHT_ARM = 3; // in a stance
const SUITS = [0xff6b3d, 0x3d8bff, 0x22c07a, 0xf5c030, 0xb066ff, 0xff5fa2, 0x19c3d6, 0xe8433a];

function pen(color: number, material = "plastic"): Pen {
    return { style: "solid", paint: paintOf(color), finish: finishOf(material) };
}

const SUIT_PENS = SUITS.map((color) => pen(color)),
    WHITE = pen(0xf4f4f0),
    DARK = pen(0x2a3040);
const VISOR = pen(0x101828, "glass"),
    EYES = pen(0x7fe9ff, "neon");

/** Radians forward of hanging down: left and right leg, left and right arm; and how far the body leans. */
function stance(mode: string, { speed, rise, stride }: Gait): number[] {
    const swing = Math.sin(stride) * Math.min(speed / 14, 1);
    if (mode === "seated") return [1.45, 1.45, 1.2, 1.2, 0];
    if (mode === "dead") return [0.2, -0.1, 2.6, 2.9, -1.5];
    if (mode === "climbing") return [0.5 + swing / 2, 0.5 - swing / 2, 2.4 - swing / 2, 2.4 + swing / 2, 0];
    if (mode === "swimming" || mode === "flying") return [swing / 2, -swing / 2, 2.4 + swing, 2.4 - swing, 0.7];
    if (Math.abs(rise) > 18) return [0.7, -0.45, 2.5, 2.5, 0.05];
    return [0.85 * swing, -0.85 * swing, -swing, swing, Math.min(speed / 130, 0.15)];
}

const teamColors = new WeakMap<Instance, Color | undefined>();

/** Their characters wear their teams' colours from now on. */
export function noteTeams(players: Instance[]): void {
    for (const {
        properties: { character, team },
    } of players)
        if (character) teamColors.set(character, team?.properties.color);
}

function suitOf(character: Instance): Pen {
    const tint = character.getAttribute("color") ?? teamColors.get(character),
        number = BigInt.asUintN(32, BigInt(character.properties.userId || character.id) - 1n);
    return tint instanceof Color ? pen(tint.hex) : SUIT_PENS[Number(number) % SUITS.length];
}

/** The default rig wears its character's colour. A mesh is drawn as its box. */
export function drawLimbs(sketch: Sketch, character: Instance, limbs: Limb[]): void {
    for (const { name, part, shape, size, color, pose } of limbs) {
        if (part?.properties.transparency === 1) continue;
        const used = !part && name === "Torso" ? suitOf(character) : pen(color, part?.properties.material);
        const [geometry, extents] = fit(shape, size);
        sketch.put(
            geometry,
            used,
            new THREE.Vector3().fromArray(pose),
            new THREE.Quaternion().fromArray(pose, 3),
            extents,
        );
    }
}

export class Figures {
    private readonly gaits = new WeakMap<Instance, Gait>();

    /**
     * @param seconds Since the last frame.
     * @param idle It is known not to be walking, though its floor may carry it.
     */
    animate(character: Instance, seconds: number, idle: boolean): number[] {
        const place = new THREE.Vector3().fromArray(character.pose),
            unit = character.properties.height / 5;
        const gait = this.gaits.get(character) || {
            last: place,
            speed: 0,
            rise: 0,
            stride: 0,
            angles: [0, 0, 0, 0, 0],
        };
        this.gaits.set(character, gait);
        const velocity = place
            .clone()
            .sub(gait.last)
            .multiplyScalar(1 / (unit * Math.max(seconds, 1e-3)));
        const share = 1 - Math.exp(-18 * seconds),
            { mode } = character.properties;
        const speed = idle ? 0 : Math.hypot(velocity.x, velocity.z, mode === "climbing" ? velocity.y : 0);
        gait.last = place;
        gait.speed += (Math.min(speed, 30) - gait.speed) * share;
        gait.rise += (Math.min(Math.abs(velocity.y), 60) - gait.rise) * share;
        gait.stride += 0.75 * gait.speed * seconds;
        const goals = stance(mode, gait);
        if (character.properties.tool) goals[RIGHT_ARM] = Math.PI / 2;
        goals.forEach((angle, i) => (gait.angles[i] += (angle - gait.angles[i]) * share));
        return gait.angles;
    }

    draw(sketch: Sketch, character: Instance, [leftLeg, rightLeg, leftArm, rightArm, lean]: number[]): void {
        const { pose, properties } = character;
        const tall = properties.height / 5,
            wide = Math.min(properties.radius, 1.25 * tall);
        const suit = suitOf(character);
        const turn = new THREE.Quaternion().fromArray(pose, 3);
        const sunk = properties.mode === "seated" ? 1.25 : 1.7 * Math.max(-Math.sin(lean), 0);
        const center = new THREE.Vector3(0, -sunk * tall, 0)
            .applyQuaternion(turn)
            .add(new THREE.Vector3().fromArray(pose));
        turn.multiply(new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(1, 0, 0), -lean));
        const at = (x: number, y: number, z: number): THREE.Vector3 =>
            new THREE.Vector3(x * wide, y * tall, z * wide).applyQuaternion(turn).add(center);
        const blob = (used: Pen, place: THREE.Vector3, x: number, y: number, z: number, pulled = 0): void =>
            sketch.put("sphere", used, place, turn, [x * wide, y * tall, z * wide, pulled * tall]);

        blob(suit, at(0, -0.1, 0), 1.6, 1.3, 1.25, 0.85);
        blob(WHITE, at(0, 0.1, 0.62), 1.15, 0.6, 0.7, 0.7);
        blob(WHITE, at(0, 1.68, 0), 1.85, 1.62, 1.7);
        blob(VISOR, at(0, 1.68, -0.36), 1.46, 1, 1.16);
        for (const [side, leg, arm] of [
            [-1, leftLeg, leftArm],
            [1, rightLeg, rightArm],
        ]) {
            blob(EYES, at(0.28 * side, 1.7, -0.87), 0.18, 0.3, 0.12);
            const foot = at(0.42 * side, -0.95 - 1.2 * Math.cos(leg), -1.2 * Math.sin(leg));
            sketch.span("sphere", DARK, at(0.38 * side, -0.95, 0), foot, 0.68 * wide);
            const hand = at(1.15 * side, 0.5 - 1.1 * Math.cos(arm), -1.1 * Math.sin(arm));
            sketch.span("sphere", suit, at(0.82 * side, 0.5, 0), hand, 0.5 * wide);
            blob(WHITE, hand, 0.6, 0.6, 0.6);
        }
    }
}
