// Plots of the link over the last half minute, and the sliders that impair it.
import type { Client, Stats } from "tumble-client";
import { byId } from "./text.js";

const SAMPLE_SECONDS = 0.5,
    SAMPLES = 60,
    LOSS_SAMPLES = 4;

class Plot {
    private values: number[] = [];

    /** @param least The lowest that the top of its scale goes. */
    constructor(
        private readonly id: string,
        private readonly unit: string,
        private readonly least: number,
    ) {}

    add(value: number): void {
        this.values = [...this.values.slice(1 - SAMPLES), value];
        const top = 1.1 * Math.max(this.least, ...this.values),
            first = SAMPLES - this.values.length;
        const points = this.values.map((each, i) => `${first + i},${(1 - each / top).toFixed(3)}`).join(" ");
        const part = (tag: string): Element => byId(this.id).getElementsByTagName(tag)[0];
        part("output").textContent = `${value.toFixed(value < 100 ? 1 : 0)} ${this.unit}`;
        part("polyline").setAttribute("points", points);
        part("polygon").setAttribute("points", `${first},1 ${points} ${SAMPLES - 1},1`);
    }
}

export class Network {
    private readonly plots = {
        down: new Plot("down", "kB/s", 5),
        up: new Plot("up", "kB/s", 5),
        loss: new Plot("lost", "%", 10),
        trip: new Plot("trip", "ms", 50),
    };
    /** The newest first. */
    private samples: { time: number; stats: Stats }[] = [];

    update(client: Client, isOpen: boolean): void {
        const [latency, jitter, loss] = [...byId("network").getElementsByTagName("input")].map((slider) => {
            // What cannot be seen must not go on spoiling the link.
            if (!isOpen) slider.value = "0";
            slider.nextElementSibling!.textContent = `${slider.value} ${slider.dataset.unit}`;
            return slider.valueAsNumber;
        });
        client.impair({ latency: latency / 1000, jitter: jitter / 1000, loss: loss / 100 });
        this.sample(performance.now() / 1000, client.stats);
    }

    private sample(time: number, stats: Stats): void {
        if (this.samples[0]?.stats.bytesReceived > stats.bytesReceived) this.samples = []; // it is a new connection
        const [last] = this.samples,
            oldest = this.samples[this.samples.length - 1];
        if (last && time - last.time < SAMPLE_SECONDS) return;
        this.samples = [{ time, stats }, ...this.samples.slice(0, LOSS_SAMPLES - 1)];
        if (!last) return;
        const missed = Math.max(0, stats.packetsMissed - oldest.stats.packetsMissed);
        this.plots.down.add((stats.bytesReceived - last.stats.bytesReceived) / (time - last.time) / 1000);
        this.plots.up.add((stats.bytesSent - last.stats.bytesSent) / (time - last.time) / 1000);
        this.plots.loss.add(missed && (100 * missed) / (missed + stats.packets - oldest.stats.packets));
        this.plots.trip.add(1000 * stats.roundTrip);
        byId("smoothing").textContent =
            `buffer ${Math.round(1000 * stats.buffer)} ms · ${stats.corrections} corrections`;
    }
}
