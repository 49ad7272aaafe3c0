// The mouse and fingers on the view: dragging looks, a wheel or a pinch zooms, and a click chooses.
import type { Controls } from "./controls.js";

const RADIANS_PER_PIXEL = 0.005,
    CLICK_PIXELS = 5,
    PINCH_PIXELS_PER_NOTCH = 30;

/** @param onClick From -1 to 1, right and up. */
export function listenToPointer(
    controls: Controls,
    canvas: HTMLElement,
    onClick: (x: number, y: number) => void,
): void {
    const held = new Map<number, PointerEvent>();
    const gap = (a: PointerEvent, b: PointerEvent): number => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    let dragged = 0;
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", ({ deltaY }) => controls.look(0, 0, Math.sign(deltaY)), { passive: true });
    canvas.addEventListener("pointerdown", (event) => {
        if (document.pointerLockElement) return;
        dragged = held.size ? Infinity : 0;
        held.set(event.pointerId, event);
        canvas.setPointerCapture(event.pointerId);
    });
    // Unlike pointer events, these also come for a second button while one is held.
    canvas.addEventListener("mousedown", ({ button }) =>
        controls.set(`Mouse${button}`, Boolean(document.pointerLockElement)),
    );
    addEventListener("mouseup", ({ button }) => controls.set(`Mouse${button}`, false));
    canvas.addEventListener("pointermove", (event) => {
        if (document.pointerLockElement) {
            return controls.look(event.movementX * RADIANS_PER_PIXEL, event.movementY * RADIANS_PER_PIXEL);
        }
        const last = held.get(event.pointerId),
            other = [...held.values()].find((each) => each !== last);
        if (!last) return;
        held.set(event.pointerId, event);
        dragged += gap(event, last);
        if (other) controls.look(0, 0, (gap(last, other) - gap(event, other)) / PINCH_PIXELS_PER_NOTCH);
        else
            controls.look(
                (event.clientX - last.clientX) * RADIANS_PER_PIXEL,
                (event.clientY - last.clientY) * RADIANS_PER_PIXEL,
            );
    });
    canvas.addEventListener("pointercancel", ({ pointerId }) => held.delete(pointerId));
    canvas.addEventListener("pointerup", ({ pointerId, pointerType, button, offsetX, offsetY }) => {
        // A playing thumb taps by accident.
        const isStray = pointerType === "touch" && document.body.classList.contains("playing");
        if (!held.delete(pointerId) || button || dragged > CLICK_PIXELS || isStray) return;
        onClick((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    });
}
