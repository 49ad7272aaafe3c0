// The page's own buttons, switches and lines of status.
import { byId, element, fill } from "./text.js";

const SWITCHES = ["sleep", "constraints", "plots", "shadows"];
/** @type {Record<string, string[][]>} */
const HINTS = {
    flying: [["WASD", "fly"], ["Space", "up"], ["C", "down"], ["drag", "look"], ["click", "inspect"]],
    walking: [["WASD", "walk"], ["Space", "jump"], ["Shift", "sprint"], ["drag", "look"], ["L", "lock mouse"]],
    seated: [["W S", "drive"], ["A D", "steer"], ["Space", "get out"], ["drag", "look"]],
};

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));

export class Hud {
    /** @param {() => void} onSwap Between watching and playing. */
    constructor(onSwap) {
        byId("entry").addEventListener("submit", (event) => {
            event.preventDefault();
            /** @type {HTMLElement} */ (document.activeElement).blur();
            onSwap();
        });
        // After a click the keys are the game's again.
        for (const control of document.querySelectorAll("input:not([type=text])")) {
            control.addEventListener("change", () =>
                control.matches(":focus-visible") || /** @type {HTMLElement} */ (control).blur());
        }
    }

    get name() {
        return input("name").value.trim() || "Player";
    }

    set name(name) {
        input("name").value = name;
    }

    /** @param {string} id */
    isOn(id) {
        return input(id).checked;
    }

    /**
     * @param {string} id
     * @param {boolean} on
     */
    turn(id, on) {
        input(id).checked = on;
    }

    /** @param {string} code */
    pressed(code) {
        const id = SWITCHES.find((_, i) => code === `Digit${i + 1}`);
        if (id) this.turn(id, !this.isOn(id));
        if (code === "KeyH") byId("hud").hidden = !byId("hud").hidden;
    }

    /** @param {string} text Nothing takes the notice away. */
    notify(text) {
        byId("notice").hidden = !text;
        if (byId("notice").textContent !== text) byId("notice").textContent = text;
    }

    /**
     * @param {boolean} plays
     * @param {string} doing A key of HINTS.
     * @param {string[][]} keys The game's own.
     * @param {string} status
     */
    show(plays, doing, keys, status) {
        document.body.className = plays ? "playing" : "watching";
        fill(byId("swap"), [element("span", plays ? "Watch" : "Play")]);
        byId("status").textContent = status;
        byId("network").hidden = !this.isOn("plots");
        byId("crosshair").hidden = !document.pointerLockElement;
        const hints = [...HINTS[doing], ...(plays ? keys : [])];
        fill(byId("hints"), hints.map(([key, does]) => element("span", element("kbd", key), does)));
    }
}
