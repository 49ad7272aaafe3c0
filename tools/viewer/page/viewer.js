// Joins the pieces: a link feeds the world, and each frame draws it and sends the controls.
import * as THREE from "./three.js";
import { Camera } from "./camera.js";
import { drawLinks, markChosen, markConstraints } from "./constraints.js";
import { Controls } from "./controls.js";
import { Figures } from "./figures.js";
import { Hud } from "./hud.js";
import { showLabels } from "./labels.js";
import { Link } from "./link.js";
import { Network } from "./network.js";
import { keyedRemotes, showBoards, showInspector, showNews } from "./panels.js";
import { Parts } from "./parts.js";
import { Sketch } from "./sketch.js";
import { Stage } from "./stage.js";
import { byId } from "./text.js";
import { World } from "./world.js";

/** @typedef {import("./link.js").Frame} Frame */

const STALL_MS = 50, PANELS_MS = 250, RETRY_MS = 3000;

/** @param {Frame} frame */
function noticeOf({ state, stats }) {
    if (stats.silence > 2) return `The server has been silent for ${Math.floor(stats.silence)} s…`;
    return state === "joining" ? `Loading the world… ${Math.floor(100 * stats.progress)}%` : "";
}

export class Viewer {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {string | null} quality
     */
    constructor(canvas, quality) {
        this.stage = new Stage(canvas, quality);
        this.camera = new Camera();
        this.controls = new Controls(canvas, (event) => this.pressed(event), (x, y) => this.choose(x, y));
        this.hud = new Hud(() => this.swap());
        this.network = new Network();
        this.figures = new Figures();
        this.world = new World();
        this.parts = new Parts(this.stage, this.world);
        this.sketch = new Sketch(this.stage);
        /** @type {Link | null} */
        this.link = null;
        /** @type {Frame | null} The newest of this link. */
        this.frame = null;
        /** @type {import("./world.js").Instance | null} */
        this.chosen = null;
        /** @type {number[]} RemoteEvents to send. */
        this.sending = [];
        this.plays = false;
        this.framed = false;
        this.retry = 0;
        this.drawnAt = 0;
    }

    /** @param {boolean} plays */
    start(plays) {
        this.join(plays);
        requestAnimationFrame((now) => this.draw(now));
        // Keys still count, and the visit lasts, while the page draws slowly or is hidden.
        setInterval(() => performance.now() - this.drawnAt > STALL_MS && this.ask(), STALL_MS);
        setInterval(() => this.showPanels(), PANELS_MS);
        addEventListener("pagehide", () => this.link && this.link.fail("the page was left"));
    }

    /**
     * @param {boolean} plays
     * @param {string} [lastEnd] Why the link before this one ended.
     */
    join(plays, lastEnd) {
        clearTimeout(this.retry);
        if (this.link) this.link.leave();
        this.controls.tapped.clear();
        Object.assign(this, { plays, frame: null, framed: false, sending: [] });
        if (!lastEnd) this.hud.notify("Connecting…");
        this.link = new Link(plays ? this.hud.name : null, (frame) => this.take(frame), (why) => {
            const again = this.link && !this.link.once;
            this.hud.notify(`Not connected: ${why}.${again ? " Trying again…" : ""}`);
            if (again) this.retry = setTimeout(() => this.join(plays, why), RETRY_MS);
        });
    }

    swap() {
        if (!this.link || !this.link.once) this.join(!this.plays);
    }

    /** The last link's world stays in view until the next one begins to come. */
    clearWorld() {
        this.stage.discard(() => true);
        this.world = new World();
        this.parts = this.world.watcher = new Parts(this.stage, this.world);
        this.sketch = new Sketch(this.stage);
        this.chosen = null;
        this.network.samples = [];
    }

    /** @param {Frame} frame */
    take(frame) {
        if (!this.frame && !frame.instances.length && !frame.messages.length) return;
        if (!this.frame) this.clearWorld();
        this.frame = frame;
        this.world.apply(frame);
        this.network.sample(frame);
        showNews(this.world, frame.messages);
        this.hud.notify(noticeOf(frame));
        if (frame.character) this.plays = true;
        if (!this.framed && !this.camera.placed) this.camera.frame(this.world);
        this.framed = this.framed || (frame.state === "joined" && !frame.waiting);
    }

    get own() {
        return this.frame ? this.world.instances.get(this.frame.character) : undefined;
    }

    ask() {
        if (!this.link) return;
        const { camera } = this;
        this.link.ask(() => ({
            ...(this.own && this.own.key === camera.followed &&
                { ...this.controls.takeInput(camera.yaw), head: camera.head.toArray(), boom: camera.boom.toArray() }),
            look: camera.ahead().toArray(),
            focus: camera.eye.toArray(),
            link: this.network.faults(),
            send: this.sending.splice(0),
        }));
    }

    /** @param {KeyboardEvent} event */
    pressed({ code, key }) {
        this.hud.pressed(code);
        if (code === "Enter" || code === "NumpadEnter") this.swap();
        if (code === "Escape") this.chosen = null;
        if (code === "KeyL" && document.pointerLockElement) document.exitPointerLock();
        else if (code === "KeyL") this.stage.canvas.requestPointerLock();
        const remotes = keyedRemotes(this.world).filter(({ attributes }) =>
            attributes.get("key").toUpperCase() === key.toUpperCase());
        this.sending.push(...remotes.map((remote) => remote.key).slice(0, 8));
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    choose(x, y) {
        const part = this.parts.pick(this.camera.eye,
            new THREE.Vector3(x, y, 0).unproject(this.stage.camera).normalize());
        this.chosen = part === this.chosen ? null : part;
        this.showPanels();
    }

    showPanels() {
        const { world, own } = this;
        let parts = 0, awake = 0;
        for (const { family, shown, resting, properties } of world.instances.values()) {
            if (!shown || (family !== "Part" && family !== "Terrain")) continue;
            parts++;
            awake += Number(!resting && !properties.anchored);
        }
        const status = [this.link && this.link.server, `${parts} parts`, `${awake} awake`,
            `${Math.round(1 / this.stage.pace.frameSeconds)} fps`];
        const doing = !own ? "flying" : own.properties.mode === "seated" ? "seated" : "walking";
        const keys = keyedRemotes(world).map(({ attributes, properties }) => [attributes.get("key"), properties.name]);
        this.hud.show(this.plays, doing, keys, status.filter(Boolean).join(" · "));
        byId("entry").hidden = Boolean(this.link && this.link.once);
        showBoards(world, own);
        showInspector(world, this.chosen);
    }

    /** @param {number} seconds */
    sketchFrame(seconds) {
        const { sketch, world, own, camera: { eye } } = this, { right, forward } = this.controls.axes();
        sketch.clear();
        for (const character of world.all.characters) {
            this.figures.draw(sketch, character,
                this.figures.animate(character, seconds, character === own && !right && !forward));
        }
        drawLinks(sketch, world);
        if (this.hud.isOn("constraints")) markConstraints(sketch, world, eye);
        if (this.chosen && !this.chosen.shown) this.chosen = null;
        if (this.chosen) markChosen(sketch, this.chosen, eye);
    }

    /** @param {number} now In milliseconds. */
    draw(now) {
        requestAnimationFrame((next) => this.draw(next));
        const { camera, controls, world, own, frame, hud } = this,
            seconds = Math.min((now - this.drawnAt) / 1000, 0.25);
        this.drawnAt = now;
        if (own && frame) camera.follow(controls, seconds, own, world.flat, frame.clear);
        else camera.fly(controls, seconds, world.stud);
        // Before the drawing, so that the answer is here for the next frame.
        this.ask();
        if (!this.stage.pace.isReady()) return;
        this.sketchFrame(Math.min(now / 1000 - this.stage.pace.drawnAt, 1));
        this.stage.draw(camera,
            { stud: world.stud, seconds: now / 1000, shadows: hud.isOn("shadows"), sleep: hud.isOn("sleep") });
        showLabels(world, own, camera.eye, this.stage.camera);
    }
}
