// Joins the pieces: a client feeds the world, and each frame draws it and sends the controls.
import * as THREE from "three";
import { Client, type CloseError, type Destination, type Instance, type Options, siteOf } from "tumble-client";
import { Blasts } from "./blasts.js";
import { Camera } from "./camera.js";
import { drawLinks, markChosen, markConstraints } from "./constraints.js";
import { ACTION_CODE, Controls } from "./controls.js";
import { markCorrections, showCorrections } from "./corrections.js";
import { Figures, drawLimbs, noteTeams } from "./figures.js";
import { readGamepads } from "./gamepad.js";
import { Hud } from "./hud.js";
import { listenToKeyboard } from "./keyboard.js";
import { keyLabel } from "./key-names.js";
import { showLabels } from "./labels.js";
import { Network } from "./network.js";
import { keyedRemotes, showBoards, showInspector, showNews } from "./panels.js";
import { Parts } from "./parts.js";
import { listenToPointer } from "./pointer.js";
import { Requests } from "./requests.js";
import { Sketch } from "./sketch.js";
import type { Stage } from "./stage.js";
import { byId } from "./text.js";
import { listenToTouch } from "./touch.js";
import { World } from "./world.js";

const STALL_MS = 50,
    PANELS_MS = 250,
    RETRY_MS = 3000;
/** For which it is worth asking again. Whoever was sent away stays away until they press Play. */
const PASSING = new Set(["lost", "shutdown", "full"]);
const TRANSPORT_NAMES = { webrtc: "WebRTC", websocket: "WebSocket" };

export class Viewer {
    readonly camera = new Camera();
    readonly hud = new Hud(() => this.join(!this.isPlaying));
    /** Of the newest client that has begun to get a world. Until there is one, the last stays in view. */
    scene: { world: World; parts: Parts; sketch: Sketch } | null = null;
    client!: Client;
    private readonly controls = new Controls((code, key) => this.pressed(code, key));
    private readonly network = new Network();
    private readonly figures = new Figures();
    private readonly blasts = new Blasts();
    private readonly requests = new Requests();
    private chosen: Instance | null = null;
    private plays = false;
    /** Why the last client closed, until another has got through. */
    private trouble = "";
    private retry?: ReturnType<typeof setTimeout>;
    private drawnAt = 0;
    private steppedAt = 0;

    constructor(
        readonly stage: Stage,
        private readonly options: Options,
    ) {
        listenToKeyboard(this.controls);
        listenToPointer(this.controls, stage.canvas, (x, y) => this.choose(x, y));
        listenToTouch(this.controls);
        byId("close").addEventListener("click", () => this.pressed("Escape", ""));
    }

    start(plays: boolean): void {
        this.join(plays);
        requestAnimationFrame(() => this.draw());
        // Keys still count while the page draws slowly or is hidden.
        setInterval(() => performance.now() - this.steppedAt > STALL_MS && this.step(), STALL_MS);
        setInterval(() => this.showPanels(), PANELS_MS);
        addEventListener("pageshow", ({ persisted }) => persisted && this.join(this.plays));
    }

    /** A token decides the role, whatever was asked for. */
    private get isPlaying(): boolean {
        return !this.client.closeError && (this.plays || this.client.character !== null);
    }

    private join(plays: boolean): void {
        clearTimeout(this.retry);
        this.client?.close();
        this.plays = plays;
        const client = (this.client = new Client(location.href, {
            ...this.options,
            name: plays ? this.hud.name : "Viewer",
            spectator: !plays,
            follow: false,
        }));
        const stop = client.on("added", () => {
            stop();
            this.stage.discard(() => true);
            const world = new World(client);
            this.scene = { world, parts: new Parts(this.stage, world), sketch: new Sketch(this.stage) };
            this.trouble = "";
            this.controls.repeat();
        });
        client.on("entered", (instance) => this.blasts.notice(instance));
        client.on("output", (text, kind) =>
            console[kind === "print" ? "log" : kind === "warning" ? "warn" : "error"](text),
        );
        client.on("message", showNews);
        client.on("state", () => this.showPanels(true));
        client.on("closed", (why) => this.closed(why));
        this.showPanels();
    }

    /** The page may connect only to its own server, and the next one has its own page. */
    private goTo({ address, token, guestSecret }: Destination): void {
        const page = siteOf(address);
        page.search = new URLSearchParams({ play: this.hud.name }).toString();
        page.hash = new URLSearchParams(token ? { token } : { guest: guestSecret ?? "" }).toString();
        location.assign(page);
    }

    private closed({ reason, message, destination }: CloseError): void {
        if (reason === "left") return;
        if (destination?.address) return this.goTo(destination);
        const again = PASSING.has(reason) && !this.options.token;
        this.trouble = `${reason === "kicked" ? "You were kicked" : "Not connected"}: ${message}.${again ? " Trying again…" : ""}`;
        if (again) this.retry = setTimeout(() => this.join(this.plays), RETRY_MS);
        this.showPanels();
    }

    private pressed(code: string, key: string): void {
        if (!(this.isPlaying && this.controls.isBound(code))) this.hud.pressed(code);
        if (code === "Escape") showInspector((this.chosen = null));
        const locks = code === "KeyL" && !this.controls.isBound(code);
        if (locks && document.pointerLockElement) document.exitPointerLock();
        else if (locks) void this.stage.canvas.requestPointerLock();
        const remotes = this.scene ? keyedRemotes(this.scene.world) : [];
        const isTaken = remotes.some((remote) => remote.getAttribute("key").toUpperCase() === "T");
        if (code === "KeyT" && !isTaken && !this.controls.isBound(code)) this.requests.focus();
        if (code === "Pad3") remotes[0]?.send();
        for (const remote of remotes)
            if (key && remote.getAttribute("key").toUpperCase() === key.toUpperCase()) remote.send();
    }

    private choose(x: number, y: number): void {
        const way = new THREE.Vector3(x, y, 0).unproject(this.stage.camera).normalize();
        const part = this.scene?.parts.pick(this.camera.eye, way) ?? null;
        showInspector((this.chosen = part === this.chosen ? null : part));
    }

    private notice(): string {
        const {
            state,
            stats: { silence, joinProgress },
        } = this.client;
        if (this.trouble || state === "closed") return this.trouble;
        if (state === "connecting") return "Connecting…";
        if (silence > 2) return `The server has been silent for ${Math.floor(silence)} s…`;
        return state === "joining" ? `Loading the world… ${Math.floor(100 * joinProgress)}%` : "";
    }

    private showPanels(isNews = false): void {
        const { client, hud } = this,
            isLive = client.state === "joining" || client.state === "joined";
        const world = isLive && this.scene?.world.client === client ? this.scene.world : null,
            own = client.character;
        if (world) this.camera.frame(world, this.stage.camera, isNews || client.state !== "joined");
        const solids = [...(world?.solids ?? [])];
        const awake = solids.filter((part) => part.properties.anchored === false && !part.resting);
        const status = [
            client.transport && TRANSPORT_NAMES[client.transport],
            `${solids.length} parts`,
            `${awake.length} awake`,
            `${Math.round(1 / this.stage.pace.frameSeconds)} fps`,
        ];
        const activity = !world || !own ? "flying" : own.properties.mode === "seated" ? "seated" : "walking";
        const keys = world ? keyedRemotes(world).map((remote) => [remote.getAttribute("key"), remote.name]) : [];
        const declared = client.actions.filter(({ instance }) => instance);
        this.controls.bind(declared.flatMap((action) => action.keys));
        for (const {
            name,
            label,
            keys: [key],
        } of declared)
            keys.push([key ? keyLabel(key) : "", label, ACTION_CODE + name]);
        if (own?.properties.tool && !declared.some(({ name }) => name === "attack"))
            keys.push(["F", "attack", `${ACTION_CODE}attack`]);
        hud.show(this.isPlaying, activity, keys, world ? status.filter(Boolean).join(" · ") : "");
        hud.notify(this.notice());
        byId("entry").hidden = Boolean(this.options.token); // it is good for one join
        this.network.update(client, hud.isOn("plots"));
        showCorrections(client, hud.isOn("predicting"));
        this.requests.show(this.isPlaying ? world : null);
        showBoards(world);
        noteTeams(client.players);
        if (!world || !this.chosen?.inWorkspace) this.chosen = null;
        showInspector(this.chosen);
    }

    /** Sends the controls, takes in what has come, and moves the camera. */
    private step(): void {
        const { client, camera, controls } = this,
            now = performance.now(),
            seconds = (now - this.steppedAt) / 1000;
        const world = this.scene?.world;
        this.steppedAt = now;
        readGamepads(controls, Math.min(seconds, 0.25));
        if (document.hidden) controls.letGo();
        controls.send(client, camera.ahead().toArray());
        client.update();
        const own = client.closeError ? null : client.character;
        const scripted = client.scriptedCamera,
            { canvas } = this.stage;
        if (scripted) camera.obey(controls, scripted);
        else if (own && world) camera.follow(controls, seconds, world, own);
        else camera.fly(controls, Math.min(seconds, 0.25), world?.stud ?? 1);
        camera.fieldOfView = scripted?.fieldOfView ?? camera.ownFieldOfView;
        client.setCamera({
            pose: [...camera.eye.toArray(), ...camera.turn.toArray()],
            fieldOfView: camera.fieldOfView,
            width: canvas.clientWidth,
            height: canvas.clientHeight,
        });
    }

    private draw(): void {
        requestAnimationFrame(() => this.draw());
        this.step();
        if (!this.stage.pace.isReady()) return;
        const { camera, hud, scene } = this,
            now = performance.now() / 1000;
        if (scene) this.compose(scene.world, scene.parts, scene.sketch, Math.min(now - this.drawnAt, 1));
        this.drawnAt = now;
        this.stage.draw(camera, {
            stud: scene?.world.stud ?? 1,
            seconds: now,
            shadows: hud.isOn("shadows"),
            sleep: hud.isOn("sleep"),
        });
        if (scene) showLabels(scene.world, scene.world.client.character, camera.eye, this.stage.camera);
    }

    private compose(world: World, parts: Parts, sketch: Sketch, seconds: number): void {
        const { right, forward } = this.controls.axes(),
            { eye } = this.camera,
            own = world.client.character;
        parts.update(this.hud.isOn("sleep"));
        sketch.clear();
        for (const character of world.characters) {
            if (character.properties.ragdollBody) continue;
            const idle = character === own && !right && !forward;
            if (character.properties.rigged) drawLimbs(sketch, character, world.client.limbs(character));
            else this.figures.draw(sketch, character, this.figures.animate(character, seconds, idle));
        }
        this.blasts.draw(sketch, seconds);
        drawLinks(sketch, world);
        if (this.hud.isOn("constraints")) markConstraints(sketch, world, eye);
        if (this.hud.isOn("predicting")) markCorrections(sketch, world.client, eye);
        if (this.chosen?.inWorkspace) markChosen(sketch, this.chosen, eye);
    }
}
