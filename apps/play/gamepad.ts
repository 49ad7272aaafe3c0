// Gamepads, which must be asked in every frame.
import type { Controls } from "./controls.js";

const DEAD_SHARE = 0.15,
    LOOK_RADIANS_PER_SECOND = 3,
    BUTTONS = 16,
    LEFT_TRIGGER = 6,
    RIGHT_TRIGGER = 7;

/** Several pads count as one. A browser may offer none to a page without TLS. */
export function readGamepads(controls: Controls, seconds: number): void {
    const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    const sum = (read: (pad: Gamepad) => number | undefined): number =>
        pads.reduce((total, pad) => total + (read(pad) ?? 0), 0);
    const [moveRight, moveDown, lookRight, lookDown] = [0, 1, 2, 3].map((axis) =>
        sum(
            ({ axes }) =>
                (Math.sign(axes[axis] ?? 0) * Math.max(0, Math.abs(axes[axis] ?? 0) - DEAD_SHARE)) / (1 - DEAD_SHARE),
        ),
    );
    controls.sticks.gamepad = [moveRight, -moveDown];
    controls.look(lookRight * LOOK_RADIANS_PER_SECOND * seconds, lookDown * LOOK_RADIANS_PER_SECOND * seconds);
    controls.throttle =
        sum(({ buttons }) => buttons[RIGHT_TRIGGER]?.value) - sum(({ buttons }) => buttons[LEFT_TRIGGER]?.value);
    for (let i = 0; i < BUTTONS; i++)
        controls.set(
            `Pad${i}`,
            pads.some(({ buttons }) => buttons[i]?.pressed),
        );
}
