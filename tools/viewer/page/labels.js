// Words that float over things: characters' names, and the attribute `label` of parts.
import * as THREE from "./three.js";
import { byId, element } from "./text.js";

const MOST_LABELS = 24, REACH_STUDS = 90;

/**
 * @param {import("./world.js").World} world
 * @param {import("./world.js").Instance | undefined} own
 * @param {THREE.Vector3} eye
 * @param {THREE.PerspectiveCamera} camera At the origin, as the stage keeps it.
 */
export function showLabels(world, own, eye, camera) {
    const signs = [...world.all.attributed].filter(({ family, attributes }) =>
        family === "Part" && attributes.has("label"));
    const labels = [...signs, ...world.all.characters].filter((instance) => instance !== own).map((instance) => {
        const { pose, properties: { size, height, name }, attributes } = instance;
        const place = new THREE.Vector3(pose[0], pose[1] + (size ? size[1] : height) / 2 + 0.6 * world.stud, pose[2])
            .sub(eye);
        const text = String(size ? attributes.get("label") : name);
        return { text, studs: place.length() / world.stud, at: place.project(camera) };
    }).filter(({ studs, at }) => studs < REACH_STUDS && Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) < 1);
    const nearest = labels.sort((a, b) => a.studs - b.studs).slice(0, MOST_LABELS), holder = byId("labels");
    while (holder.children.length < nearest.length) holder.append(element("span"));
    while (holder.children.length > nearest.length) holder.children[0].remove();
    nearest.reverse().forEach(({ text, studs, at }, i) => {
        const label = /** @type {HTMLElement} */ (holder.children[i]);
        if (label.textContent !== text) label.textContent = text;
        label.style.transform = `translate(${50 + 50 * at.x}vw, ${50 - 50 * at.y}vh) translate(-50%, -100%)`;
        label.style.opacity = String(Math.min(1, 4 * (1 - studs / REACH_STUDS)));
    });
}
