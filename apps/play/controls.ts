// What the player holds, whatever the device, and the input that it makes.
import type { Client } from "tumble-client";
import { keyName } from "./key-names.js";

/** For flying about as a watcher. A player's keys go to the library, which knows what the game binds them to. */
const BINDINGS = {
    forward: ["KeyW", "ArrowUp", "Pad12"],
    back: ["KeyS", "ArrowDown", "Pad13"],
    left: ["KeyA", "ArrowLeft", "Pad14"],
    right: ["KeyD", "ArrowRight", "Pad15"],
    up: ["Space", "Pad0"],
    down: ["KeyC", "Pad1"],
    fast: ["ShiftLeft", "ShiftRight", "Pad4", "Pad10", "Stick"],
    fire: ["KeyF", "Mouse0", "Pad5"],
};
/** The code of a touch button that holds an action is this and the action's name. */
export const ACTION_CODE = "Action ";

type Control = keyof typeof BINDINGS;

export class Controls {
    /** Right and forward, from -1 to 1. */
    readonly sticks = { touch: [0, 0], gamepad: [0, 0] };
    /** Of a gamepad's triggers. */
    throttle = 0;
    private readonly held = new Set<string>();
    /** Since the last input, so that a tap between two frames counts. */
    private readonly tapped = new Set<string>();
    private looked = [0, 0, 0];
    /** What has gone down or up since then, in order. */
    private readonly changes: [code: string, down: boolean][] = [];
    /** The names of the keys that the game binds. */
    private bound = new Set<string>();

    /** @param onPress `key` is what the key prints. */
    constructor(private readonly onPress: (code: string, key: string) => void) {}

    set(code: string, down: boolean, key = ""): void {
        if (this.held.has(code) === down) return;
        this.changes.push([code, down]);
        if (!down) return void this.held.delete(code);
        this.held.add(code);
        this.tapped.add(code);
        this.onPress(code, key);
    }

    letGo(): void {
        for (const code of this.held) this.set(code, false);
        this.tapped.clear();
    }

    /** The page then leaves the key alone, and so does the browser. */
    isBound(code: string): boolean {
        return this.bound.has(keyName(code)) || Object.values(BINDINGS).some((codes) => codes.includes(code));
    }

    bind(keys: string[]): void {
        this.bound = new Set(keys);
    }

    isDown(control: Control): boolean {
        return BINDINGS[control].some((code) => this.held.has(code));
    }

    axes(): { right: number; forward: number; up: number } {
        const { touch, gamepad } = this.sticks;
        const axis = (more: Control, less: Control, stick = 0): number =>
            Math.max(-1, Math.min(1, Number(this.isDown(more)) - Number(this.isDown(less)) + stick));
        return {
            right: axis("right", "left", touch[0] + gamepad[0]),
            forward: axis("forward", "back", touch[1] + gamepad[1]),
            up: axis("up", "down"),
        };
    }

    /** Radians right and down, and notches of a wheel. */
    look(right: number, down: number, wheel = 0): void {
        this.looked = [right, down, wheel].map((more, i) => this.looked[i] + more);
    }

    /** The sum of the looks since the last call. */
    takeLook(): number[] {
        return this.looked.splice(0, 3, 0, 0, 0);
    }

    /** A new client has yet to hear of what is held. */
    repeat(): void {
        this.changes.splice(0, Infinity, ...[...this.held].map((code): [string, boolean] => [code, true]));
    }

    /** Moves are relative to the camera, which looks this way. */
    send(client: Client, look: number[]): void {
        const { touch, gamepad } = this.sticks,
            [right, forward] = [0, 1].map((axis) => Math.max(-1, Math.min(1, touch[axis] + gamepad[axis])));
        const yaw = Math.atan2(-look[0], -look[2]),
            sin = Math.sin(yaw),
            cos = Math.cos(yaw),
            { activeElement } = document;
        client.setTyping(activeElement instanceof HTMLInputElement && activeElement.type === "text");
        client.setInput({
            move: [right * cos - forward * sin, -right * sin - forward * cos],
            look,
            sprint: this.held.has("Stick"),
            throttle: this.throttle || forward,
            steer: right,
        });
        for (const [code, down] of this.changes.splice(0)) {
            if (code.startsWith(ACTION_CODE)) client.setAction(code.slice(ACTION_CODE.length), down);
            else client.setKey(keyName(code), down);
        }
        client.setAction("fire", this.isDown("fire") || BINDINGS.fire.some((code) => this.tapped.has(code)));
        this.tapped.clear();
    }
}
