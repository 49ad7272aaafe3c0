// Where the server overruled this client's prediction, and why.
import * as THREE from "three";
import type { Client, Correction } from "tumble-client";
import { marker } from "./constraints.js";
import type { Sketch } from "./sketch.js";
import { byId, element, fill, table, textOf } from "./text.js";

const MOST_ROWS = 8;
const PENS = { input: marker(0x4fc3ff), contact: marker(0xffd21f), server: marker(0xff4fd8) };

function reasonFor({ cause, other }: Correction): string {
    return cause === "input" ? "late input" : cause === "contact" ? `near ${other?.name ?? "a part"}` : "the server";
}

export function showCorrections(client: Client, isOpen: boolean): void {
    byId("prediction").hidden = !isOpen;
    if (!isOpen) return;
    const rows = client.corrections
        .slice(0, MOST_ROWS)
        .map((correction) => [
            correction.instance?.name ?? "(gone)",
            textOf(correction.distance),
            reasonFor(correction),
            `${Math.floor((client.tick - correction.tick) / 60)} s`,
        ]);
    fill(byId("corrections"), [
        rows.length
            ? table(rows, [`Corrections (${client.stats.corrections})`, "by", "why", "ago"])
            : element("p", "No prediction has been corrected."),
    ]);
}

/** A dot at each place, in the colour of its cause. They keep their size on the screen. */
export function markCorrections(sketch: Sketch, client: Client, eye: THREE.Vector3): void {
    for (const { position, cause } of client.corrections) {
        const point = new THREE.Vector3().fromArray(position);
        sketch.span("bead", PENS[cause], point, point, point.distanceTo(eye) / 60);
    }
}
