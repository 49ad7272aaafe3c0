// Explosions, as a ball of fire that bursts into sparks. The instance itself lasts only a few ticks.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import { finishOf, paintOf } from "./finishes.js";
import type { Pen, Sketch } from "./sketch.js";

const SECONDS = 0.5,
    SPARKS = 24,
    MOST_BLASTS = 64;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const [CORE, SPARK] = [0xffd873, 0xff6a1f].map((color): Pen => ({
    style: "solid",
    paint: paintOf(color),
    finish: finishOf("neon"),
}));
const UPRIGHT = new THREE.Quaternion();

export class Blasts {
    private shown: { center: THREE.Vector3; radius: number; age: number }[] = [];

    notice(instance: Instance): void {
        if (instance.className !== "Explosion" || this.shown.length === MOST_BLASTS) return;
        const { position, blastRadius } = instance.properties;
        this.shown.push({ center: new THREE.Vector3().fromArray(position), radius: blastRadius, age: 0 });
    }

    /** @param seconds Since the last frame. */
    draw(sketch: Sketch, seconds: number): void {
        const ball = (pen: Pen, place: THREE.Vector3, width: number): void =>
            sketch.put("sphere", pen, place, UPRIGHT, [width, width, width, 0]);
        for (const blast of this.shown) {
            const { center, radius } = blast,
                share = Math.max(blast.age / SECONDS, 0.05);
            ball(CORE, center, 1.2 * radius * Math.sin(Math.PI * Math.sqrt(share)));
            for (let i = 0; i < SPARKS; i++) {
                const way = new THREE.Vector3().setFromSphericalCoords(
                    radius * Math.sqrt(share),
                    Math.acos(1 - (2 * i + 1) / SPARKS),
                    i * GOLDEN_ANGLE,
                );
                ball(SPARK, way.add(center), 0.3 * radius * (1 - share));
            }
            blast.age += seconds;
        }
        this.shown = this.shown.filter(({ age }) => age < SECONDS);
    }
}
