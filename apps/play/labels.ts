// Words that float over things: characters' names, and the attribute `label` of parts.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import { byId, element, textOf } from "./text.js";
import type { World } from "./world.js";

const MOST_LABELS = 24,
    REACH_STUDS = 90;

/** @param lens At the origin, as the stage keeps it. */
export function showLabels(
    world: World,
    own: Instance | null,
    eye: THREE.Vector3,
    lens: THREE.PerspectiveCamera,
): void {
    const { stud } = world,
        holder = byId("labels");
    const signs = [...world.attributed].filter((each) => each.isA("Part") && each.getAttribute("label") !== null);
    const labels = [...signs, ...world.characters]
        .filter((instance) => instance !== own)
        .map((instance) => {
            const {
                pose,
                name,
                properties: { size, height },
            } = instance;
            const place = new THREE.Vector3(pose[0], pose[1] + (size ? size[1] : height) / 2 + 0.6 * stud, pose[2]).sub(
                eye,
            );
            const text = size ? textOf(instance.getAttribute("label")) : name;
            return { text, studs: place.length() / stud, at: place.project(lens) };
        })
        .filter(({ studs, at }) => studs < REACH_STUDS && Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) < 1);
    const nearest = labels.sort((a, b) => a.studs - b.studs).slice(0, MOST_LABELS);
    while (holder.children.length < nearest.length) holder.append(element("span"));
    while (holder.children.length > nearest.length) holder.children[0].remove();
    nearest.reverse().forEach(({ text, studs, at }, i) => {
        const label = holder.children[i] as HTMLElement;
        if (label.textContent !== text) label.textContent = text;
        label.style.transform = `translate(${50 + 50 * at.x}vw, ${50 - 50 * at.y}dvh) translate(-50%, -100%)`;
        label.style.opacity = String(Math.min(1, 4 * (1 - studs / REACH_STUDS)));
    });
}
