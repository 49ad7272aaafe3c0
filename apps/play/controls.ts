// What the player holds, whatever the device, and the input that it makes.
import type { Client } from "tumble-client";

/** Keys are known by their place, so WASD is the same on every layout. A gamepad's buttons are numbered as is standard. */
const BINDINGS = {
    forward: ["KeyW", "ArrowUp", "Pad12"],
    back: ["KeyS", "ArrowDown", "Pad13"],
    left: ["KeyA", "ArrowLeft", "Pad14"],
    right: ["KeyD", "ArrowRight", "Pad15"],
    up: ["Space", "Pad0"],
    down: ["KeyC", "Pad1"],
    fast: ["ShiftLeft", "ShiftRight", "Pad4", "Pad10", "Stick"],
    fire: ["KeyF", "Mouse", "Pad5"],
    use: ["KeyE", "Pad2"],
};
const FULL_LOCK_MS = 400; // a key turns the wheel gradually, so that a tap is a small correction

type Control = keyof typeof BINDINGS;

export function isBound(code: string): boolean {
    return Object.values(BINDINGS).some((codes) => codes.includes(code));
}

export class Controls {
    /** Right and forward, from -1 to 1. */
    readonly sticks = { touch: [0, 0], gamepad: [0, 0] };
    /** Of a gamepad's triggers. */
    throttle = 0;
    private readonly held = new Set<string>();
    /** Since the last input, so that a tap between two frames counts. */
    private readonly tapped = new Set<string>();
    private looked = [0, 0, 0];
    private steering = { way: 0, since: 0 };

    /** @param onPress `key` is what the key prints. */
    constructor(private readonly onPress: (code: string, key: string) => void) {}

    set(code: string, down: boolean, key = ""): void {
        if (!down) return void this.held.delete(code);
        if (this.held.has(code)) return;
        this.held.add(code);
        this.tapped.add(code);
        this.onPress(code, key);
    }

    letGo(): void {
        this.held.clear();
        this.tapped.clear();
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

    /** Moves are relative to the camera, whose yaw and direction these are. */
    send(client: Client, yaw: number, look: number[]): void {
        const was = (control: Control): boolean =>
            this.isDown(control) || BINDINGS[control].some((code) => this.tapped.has(code));
        const { right, forward } = this.axes(),
            sin = Math.sin(yaw),
            cos = Math.cos(yaw),
            now = performance.now();
        if (Math.sign(right) !== this.steering.way) this.steering = { way: Math.sign(right), since: now };
        client.setInput({
            move: [right * cos - forward * sin, -right * sin - forward * cos],
            look,
            jump: was("up"),
            sprint: was("fast"),
            sneak: was("down"),
            throttle: this.throttle || forward,
            steer: right * Math.min(1, 0.25 + (0.75 * (now - this.steering.since)) / FULL_LOCK_MS),
        });
        for (const action of ["fire", "use"] as const) client.setAction(action, was(action));
        this.tapped.clear();
    }
}
