// The keyboard and the mouse. Keys are known by their place, so WASD is the same on every layout.

/** @type {Record<string, string[]>} */
const KEYS = {
    forward: ["KeyW", "ArrowUp"], back: ["KeyS", "ArrowDown"],
    left: ["KeyA", "ArrowLeft"], right: ["KeyD", "ArrowRight"],
    up: ["Space"], down: ["KeyC"], fast: ["ShiftLeft", "ShiftRight"], fire: ["KeyF", "Mouse"], use: ["KeyE"],
};
const JUMP = 1, SPRINT = 2, SNEAK = 4;
const RADIANS_PER_PIXEL = 0.005, CLICK_PIXELS = 5;
const FULL_LOCK_MS = 400; // a key turns the wheel gradually, so that a tap is a small correction

export class Controls {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {(event: KeyboardEvent) => void} onKey
     * @param {(x: number, y: number) => void} onClick From -1 to 1, right and up.
     */
    constructor(canvas, onKey, onClick) {
        /** @type {Set<string>} */
        this.held = new Set();
        /** @type {Set<string>} Since the last input, so that a tap between two frames counts. */
        this.tapped = new Set();
        this.mouse = [0, 0, 0];
        this.steering = { way: 0, since: 0 };
        addEventListener("keydown", (event) => this.keyDown(event, onKey));
        addEventListener("keyup", (event) => this.held.delete(event.code));
        addEventListener("blur", () => this.held.clear());
        canvas.addEventListener("contextmenu", (event) => event.preventDefault());
        canvas.addEventListener("wheel", (event) => (this.mouse[2] += Math.sign(event.deltaY)), { passive: true });
        this.followPointer(canvas, onClick);
    }

    /**
     * @param {KeyboardEvent} event
     * @param {(event: KeyboardEvent) => void} onKey
     */
    keyDown(event, onKey) {
        const typing = event.target instanceof HTMLInputElement && event.target.type === "text";
        if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
        // A control that was reached by Tab keeps its keys.
        if (event.target !== document.body && /^(Enter|Space|Arrow)/.test(event.code)) return;
        if (Object.values(KEYS).some((codes) => codes.includes(event.code))) event.preventDefault();
        if (event.repeat) return;
        this.press(event.code);
        onKey(event);
    }

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {(x: number, y: number) => void} onClick
     */
    followPointer(canvas, onClick) {
        let dragged = 0;
        canvas.addEventListener("pointerdown", (event) => {
            dragged = 0;
            if (document.pointerLockElement) this.press("Mouse");
            else canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
            if (!buttons && !document.pointerLockElement) return;
            dragged += Math.hypot(movementX, movementY);
            this.mouse[0] += movementX * RADIANS_PER_PIXEL;
            this.mouse[1] += movementY * RADIANS_PER_PIXEL;
        });
        canvas.addEventListener("pointerup", ({ button, offsetX, offsetY }) => {
            if (this.held.delete("Mouse") || button || dragged > CLICK_PIXELS) return;
            onClick(2 * offsetX / canvas.clientWidth - 1, 1 - 2 * offsetY / canvas.clientHeight);
        });
    }

    /** @param {string} code */
    press(code) {
        this.held.add(code);
        this.tapped.add(code);
    }

    /** @param {string} name */
    isDown(name) {
        return KEYS[name].some((code) => this.held.has(code));
    }

    axes() {
        const axis = (/** @type {string} */ more, /** @type {string} */ less) =>
            Number(this.isDown(more)) - Number(this.isDown(less));
        return { right: axis("right", "left"), forward: axis("forward", "back"), up: axis("up", "down") };
    }

    /** Radians right and down, and notches of the wheel, since the last call. */
    takeMouse() {
        const { mouse } = this;
        this.mouse = [0, 0, 0];
        return mouse;
    }

    /** @param {number} yaw Of the camera, which moves are relative to. */
    takeInput(yaw) {
        const was = (/** @type {string} */ name) =>
            this.isDown(name) || KEYS[name].some((code) => this.tapped.has(code));
        const { right, forward } = this.axes(), sin = Math.sin(yaw), cos = Math.cos(yaw);
        if (right !== this.steering.way) this.steering = { way: right, since: performance.now() };
        const input = {
            move: [right * cos - forward * sin, -right * sin - forward * cos],
            buttons: (was("up") ? JUMP : 0) | (was("fast") ? SPRINT : 0) | (was("down") ? SNEAK : 0),
            throttle: forward,
            steer: right * Math.min(1, 0.25 + 0.75 * (performance.now() - this.steering.since) / FULL_LOCK_MS),
            actions: Object.fromEntries(["fire", "use"].filter(was).map((name) => [name, 1])),
        };
        this.tapped.clear();
        return input;
    }
}
