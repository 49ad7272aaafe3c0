// Plots of the link over the last half minute, and the sliders that impair it.
import { byId } from "./text.js";

/** @typedef {import("./link.js").Frame} Frame */

const SAMPLE_SECONDS = 0.5, SAMPLES = 60, LOSS_SAMPLES = 4;

class Plot {
    /**
     * @param {string} id
     * @param {string} unit
     * @param {number} least The lowest that the top of its scale goes.
     */
    constructor(id, unit, least) {
        this.figure = byId(id);
        this.unit = unit;
        this.least = least;
        /** @type {number[]} */
        this.values = [];
    }

    /** @param {number} value */
    add(value) {
        this.values = [...this.values.slice(1 - SAMPLES), value];
        const top = 1.1 * Math.max(this.least, ...this.values), first = SAMPLES - this.values.length;
        const points = this.values.map((each, i) => `${first + i},${(1 - each / top).toFixed(3)}`).join(" ");
        this.figure.getElementsByTagName("output")[0].textContent =
            `${value.toFixed(value < 100 ? 1 : 0)} ${this.unit}`;
        this.figure.getElementsByTagName("polyline")[0].setAttribute("points", points);
        this.figure.getElementsByTagName("polygon")[0].setAttribute("points", `${first},1 ${points} ${SAMPLES - 1},1`);
    }
}

export class Network {
    constructor() {
        this.plots = {
            down: new Plot("down", "kB/s", 5), up: new Plot("up", "kB/s", 5), loss: new Plot("lost", "%", 10),
            trip: new Plot("trip", "ms", 50),
        };
        /** @type {{ time: number, stats: import("./link.js").Stats }[]} The newest first. */
        this.samples = [];
        this.sliders = [...byId("network").getElementsByTagName("input")];
        for (const slider of this.sliders) {
            const show = () => (/** @type {Element} */ (slider.nextElementSibling)
                .textContent = `${slider.value} ${slider.dataset.unit}`);
            slider.addEventListener("input", show);
            show();
        }
    }

    faults() {
        return Object.fromEntries(this.sliders.map((slider) => [slider.id, slider.valueAsNumber]));
    }

    /** @param {Frame} frame */
    sample({ time, stats }) {
        const [last] = this.samples, oldest = this.samples[this.samples.length - 1];
        if (last && time - last.time < SAMPLE_SECONDS) return;
        this.samples = [{ time, stats }, ...this.samples.slice(0, LOSS_SAMPLES - 1)];
        if (!last) return;
        const missed = Math.max(0, stats.missed - oldest.stats.missed);
        this.plots.down.add((stats.received - last.stats.received) / (time - last.time) / 1000);
        this.plots.up.add((stats.sent - last.stats.sent) / (time - last.time) / 1000);
        this.plots.loss.add(missed && 100 * missed / (missed + stats.packets - oldest.stats.packets));
        this.plots.trip.add(1000 * stats.roundTrip);
        byId("smoothing")
            .textContent = `buffer ${Math.round(1000 * stats.buffer)} ms · ${stats.corrections} corrections`;
    }
}
