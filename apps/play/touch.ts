// The stick and the buttons on a touch screen.
import type { Controls } from "./controls.js";
import { byId } from "./text.js";

const DEAD_SHARE = 0.15,
    SPRINT_SHARE = 1.5; // of the stick's radius; a thumb well past its rim sprints

function listenToStick(controls: Controls): void {
    const stick = byId("stick"),
        knob = byId("knob");
    const tilt = (right: number, forward: number): void => {
        const length = Math.hypot(right, forward),
            cut = length < DEAD_SHARE ? 0 : 1 / Math.max(1, length);
        controls.sticks.touch = [right * cut, forward * cut];
        controls.set("Stick", length > SPRINT_SHARE);
        knob.style.translate = `${75 * right * cut}% ${-75 * forward * cut}%`;
    };
    const follow = ({ pointerId, clientX, clientY }: PointerEvent): void => {
        const { left, top, width } = stick.getBoundingClientRect(),
            radius = width / 2;
        if (stick.hasPointerCapture(pointerId)) tilt((clientX - left) / radius - 1, 1 - (clientY - top) / radius);
    };
    stick.addEventListener("pointerdown", (event) => {
        stick.setPointerCapture(event.pointerId);
        follow(event);
    });
    stick.addEventListener("pointermove", follow);
    for (const end of ["pointerup", "pointercancel"]) stick.addEventListener(end, () => tilt(0, 0));
}

export function listenToTouch(controls: Controls): void {
    const show = (touches: boolean): unknown => document.body.classList.toggle("touch", touches);
    show(matchMedia("(pointer: coarse)").matches);
    addEventListener("pointerdown", ({ pointerType }) => pointerType === "touch" && show(true));
    listenToStick(controls);
    // Each button names the key that it stands for. The game's own come and go, so their holder listens.
    for (const kind of ["pointerdown", "pointerup", "pointercancel", "pointerout"]) {
        byId("buttons").addEventListener(kind, ({ target }) => {
            const { code, key } = (target as HTMLElement).dataset;
            if (code) controls.set(code, kind === "pointerdown", key);
        });
    }
    byId("touch").addEventListener("contextmenu", (event) => event.preventDefault());
}
