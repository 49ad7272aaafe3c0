// The page's own buttons, switches and lines of status.
import { byId, element, fill } from "./text.js";

const SWITCHES = ["sleep", "constraints", "plots", "shadows", "predicting"] as const;
const HINTS = {
    flying: [
        ["WASD", "fly"],
        ["Space", "up"],
        ["C", "down"],
        ["drag", "look"],
        ["click", "inspect"],
    ],
    walking: [
        ["WASD", "walk"],
        ["Space", "jump"],
        ["Shift", "sprint"],
        ["drag", "look"],
        ["L", "lock mouse"],
    ],
    seated: [
        ["W S", "drive"],
        ["A D", "steer"],
        ["Space", "get out"],
        ["drag", "look"],
    ],
};
const NAME_KEY = "tumble name";
const DOUBLE_MS = 700,
    CONFIRM_MS = 4000; // a second press sooner than the first is a slip; the second is the time to confirm

type Switch = (typeof SWITCHES)[number];
export type Activity = keyof typeof HINTS;

const input = (id: string): HTMLInputElement => byId(id) as HTMLInputElement;

/** A browser that forbids storage throws. */
function withStorage<T>(work: (storage: Storage) => T): T | null {
    try {
        return work(localStorage);
    } catch {
        return null;
    }
}

export class Hud {
    private pressedAt = -Infinity;
    private askedAt = -Infinity;
    private plays = false;

    /** @param onSwap Between watching and playing. */
    constructor(private readonly onSwap: () => void) {
        this.name = withStorage((storage) => storage.getItem(NAME_KEY)) ?? "";
        byId("entry").addEventListener("submit", (event) => {
            event.preventDefault();
            (document.activeElement as HTMLElement).blur();
            this.swap();
        });
        byId("unhide").addEventListener("click", () => this.pressed("KeyH"));
    }

    get name(): string {
        return input("name").value.trim() || "Player";
    }

    set name(name: string) {
        input("name").value = name;
    }

    isOn(id: Switch): boolean {
        return input(id).checked;
    }

    turn(id: Switch, on: boolean): void {
        input(id).checked = on;
    }

    pressed(code: string): void {
        const id = SWITCHES.find((_, i) => code === `Digit${i + 1}`);
        if (id) this.turn(id, !this.isOn(id));
        if (code === "Enter" || code === "NumpadEnter" || code === "Pad9") this.swap();
        if (code === "KeyH") byId("unhide").hidden = !document.body.classList.toggle("bare");
    }

    /** Nothing takes the notice away. */
    notify(text: string): void {
        byId("notice").hidden = !text;
        if (byId("notice").textContent !== text) byId("notice").textContent = text;
    }

    /** @param keys The game's own, each with what it does and the code of its touch button. */
    show(plays: boolean, activity: Activity, keys: string[][], status: string): void {
        this.plays = document.body.classList.toggle("playing", plays);
        const asks = plays && performance.now() - this.askedAt < CONFIRM_MS;
        byId("swap").classList.toggle("asking", asks);
        fill(byId("swap"), [element("span", asks ? "Press again to leave" : plays ? "Watch" : "Play")]);
        byId("status").textContent = status;
        byId("network").hidden = !this.isOn("plots");
        byId("sleep-legend").hidden = !this.isOn("sleep");
        byId("constraints-legend").hidden = !this.isOn("constraints");
        byId("crosshair").hidden = !document.pointerLockElement;
        const offered = plays ? keys : [];
        fill(
            byId("hints"),
            [...HINTS[activity], ...offered].map(([key, does]) => element("span", element("kbd", key), does)),
        );
        fill(
            byId("keys"),
            offered.map(([key, does, code]) => {
                const button = element("button", does);
                Object.assign(button.dataset, code ? { code } : { code: `Button ${key}`, key });
                return button;
            }),
        );
    }

    /** Leaving ends a run, so it must be asked for twice. */
    private swap(): void {
        const now = performance.now(),
            isSlip = now - this.pressedAt < DOUBLE_MS;
        this.pressedAt = now;
        if (isSlip) return;
        if (this.plays && now - this.askedAt >= CONFIRM_MS) return void (this.askedAt = now);
        this.askedAt = -Infinity;
        withStorage((storage) => storage.setItem(NAME_KEY, input("name").value));
        this.onSwap();
    }
}
