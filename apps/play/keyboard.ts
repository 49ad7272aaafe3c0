// The keyboard.
import type { Controls } from "./controls.js";

export function listenToKeyboard(controls: Controls): void {
    // Only a control that was reached by Tab keeps its keys. One that was clicked gives them back to the game.
    let tabbed = false;
    addEventListener("pointerdown", () => (tabbed = false));
    addEventListener("keydown", (event) => {
        const { target, code } = event,
            typing = target instanceof HTMLInputElement && target.type === "text";
        tabbed = code === "Tab" || (tabbed && code !== "Escape");
        if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
        if (tabbed && target !== document.body && /^(Tab|Shift|Enter|Space|Arrow)/.test(code)) return;
        if (target instanceof HTMLElement && code !== "Tab") target.blur();
        if (controls.isBound(code) || code === "Enter") event.preventDefault();
        if (!event.repeat || controls.isBound(code)) controls.set(code, true, event.key);
    });
    addEventListener("keyup", ({ code }) => controls.set(code, false));
    addEventListener("blur", () => controls.letGo());
}
