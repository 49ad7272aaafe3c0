// What a game asks of its connection: the world, the time, and its player's controls.
import * as C from "./abi.js";
import { Connection } from "./connection.js";
import type { Exports } from "./core.js";
import type { Instance, Mesh } from "./instance.js";
import type { Options } from "./options.js";
import { type Action, type Camera, readActions, readScriptedCamera, writeCamera } from "./controls.js";
import { type Hit, type Query, type QueryOptions, cast, overlap } from "./queries.js";
import { type Limb, type Track, readLimbs, readTracks } from "./rigs.js";
import type { Poses, Tree } from "./tree.js";

export interface Input {
    /** World X and Z, cut to length 1. */
    move?: ArrayLike<number>;
    /** A direction. */
    look?: ArrayLike<number>;
    jump?: boolean;
    sprint?: boolean;
    sneak?: boolean;
    /** -1 to 1, for a VehicleSeat. */
    throttle?: number;
    steer?: number;
}

export interface OwnCharacter {
    predicted: boolean;
    pose: Float32Array;
    velocity: Float32Array;
    grounded: boolean;
    state: string;
}

/** A time that the server's state differed from what was predicted. TumbleCorrection explains the causes. */
export interface Correction {
    tick: number;
    instance: Instance | null;
    position: Float32Array;
    distance: number;
    cause: "input" | "contact" | "server";
    other: Instance | null;
}

/** Each way. Times are in seconds, and the loss is from 0 to 1. */
export interface Impairment {
    latency?: number;
    jitter?: number;
    loss?: number;
}

const STATS = {
    bytesReceived: C.STAT_BYTES_RECEIVED,
    bytesSent: C.STAT_BYTES_SENT,
    snapshots: C.STAT_SNAPSHOTS,
    packets: C.STAT_PACKETS,
    packetsMissed: C.STAT_PACKETS_MISSED,
    roundTrip: C.STAT_ROUND_TRIP,
    silence: C.STAT_SILENCE,
    buffer: C.STAT_BUFFER,
    joinProgress: C.STAT_JOIN_PROGRESS,
    instances: C.STAT_INSTANCES,
    corrections: C.STAT_CORRECTIONS,
    largestCorrection: C.STAT_LARGEST_CORRECTION,
    inputDelay: C.STAT_INPUT_DELAY,
    checks: C.STAT_CHECKS,
    checksFailed: C.STAT_CHECKS_FAILED,
};

/** As tumble_client.h has them. Times are in seconds. */
export type Stats = Record<keyof typeof STATS, number>;

/** It begins to join at once. Until it has reached the server the world is empty, and inputs are ignored. */
export class Client extends Connection {
    private impairment: Impairment = {};

    /** Once `ready` has resolved. */
    get workspace(): Instance {
        return this.root("tumble_workspace");
    }

    get storage(): Instance {
        return this.root("tumble_storage");
    }

    /** All that the client holds, in the workspace or not. */
    get instances(): Instance[] {
        return [...(this.tree?.instances.values() ?? [])];
    }

    /** Everyone who is playing, in no particular order. */
    get players(): Instance[] {
        const holder = this.tree?.wrap(this.tree.core.c.tumble_players(this.tree.core.client));
        return [...(holder?.children ?? [])].filter((child) => child.className === "Player");
    }

    /** The client's own Player. */
    get player(): Instance | null {
        return this.tree?.wrap(this.tree.core.c.tumble_player(this.tree.core.client)) ?? null;
    }

    /** The player's own Character. Each respawn makes a new one. */
    get character(): Instance | null {
        return this.tree?.wrap(this.tree.core.c.tumble_character(this.tree.core.client)) ?? null;
    }

    /** How the own character moves now. */
    get own(): OwnCharacter | null {
        const core = this.tree?.core,
            O = C.TumbleCharacter;
        if (!core?.c.tumble_own_character(core.client, core.sized(O))) return null;
        const at = core.scratch;
        return {
            predicted: Boolean(core.word(at + O.predicted)),
            pose: core.floats(at + O.pose, 7).slice(),
            velocity: core.floats(at + O.velocity, 3).slice(),
            grounded: Boolean(core.word(at + O.grounded)),
            state: core.text(core.word(at + O.state)),
        };
    }

    /** Of the newest snapshot. */
    get tick(): number {
        return Number(this.call((c, client) => c.tumble_tick(client)) ?? 0);
    }

    /** An estimate of the server's present, in seconds of its world. */
    get serverTime(): number {
        return this.call((c, client) => c.tumble_server_time(client)) ?? 0;
    }

    /** The time that poses are drawn at, unless they are predicted. */
    get renderTime(): number {
        return this.call((c, client) => c.tumble_render_time(client)) ?? 0;
    }

    get stats(): Stats {
        return Object.fromEntries(
            Object.entries(STATS).map(([name, stat]) => [
                name,
                this.call((c, client) => c.tumble_stat(client, stat)) ?? 0,
            ]),
        ) as Stats;
    }

    /** The last 32, the newest first. */
    get corrections(): Correction[] {
        const { tree } = this,
            K = C.TumbleCorrection,
            found: Correction[] = [];
        while (tree?.core.c.tumble_correction(tree.core.client, found.length, tree.core.sized(K))) {
            const { core } = tree,
                at = core.scratch,
                ids = [core.id(at + K.instance), core.id(at + K.other)];
            found.push({
                tick: Number(core.view.getBigUint64(at + K.tick, true)),
                position: core.floats(at + K.position, 3).slice(),
                distance: core.view.getFloat32(at + K.distance, true),
                cause: core.text(core.word(at + K.cause)) as Correction["cause"],
                instance: tree.wrap(ids[0]),
                other: tree.wrap(ids[1]),
            });
        }
        return found;
    }

    /** The last error that a shared module met here. */
    get scriptError(): string | null {
        return this.tree?.core.text(this.tree.core.c.tumble_script_error(this.tree.core.client)) || null;
    }

    /**
     * The poses to draw, all at once. "moving" leaves out anchored parts that have not moved since they were added. The
     * arrays are filled in again by the next call.
     */
    poses(which: "moving" | "all" = "moving"): Poses {
        return (
            this.tree?.readPoses(which === "all" ? C.POSES_ALL : C.POSES_MOVING) ?? {
                instances: [],
                floats: new Float32Array(0),
            }
        );
    }

    /** It holds until it is set again. What is left out is let go. */
    setInput({ move = [0, 0], look = [0, 0, 0], jump, sprint, sneak, throttle = 0, steer = 0 }: Input): void {
        if (move.length !== 2 || look.length !== 3)
            throw new TypeError("expected move as [x, z], and look as [x, y, z]");
        const core = this.tree?.core,
            I = C.TumbleInput;
        if (!core) return;
        const at = core.sized(I);
        core.floats(at + I.move, 2).set(move);
        core.floats(at + I.look, 3).set(look);
        core.setWord(at + I.buttons, (jump ? C.JUMP : 0) | (sprint ? C.SPRINT : 0) | (sneak ? C.SNEAK : 0));
        core.view.setFloat32(at + I.throttle, throttle, true);
        core.view.setFloat32(at + I.steer, steer, true);
        core.c.tumble_set_input(core.client, at);
    }

    /** A button, or an axis from -1 to 1. It holds until it is set again. */
    setAction(name: string, value: boolean | number): void {
        const core = this.tree?.core;
        if (!core || core.scoped(() => core.c.tumble_set_action(core.client, core.put(name), Number(value)))) return;
        throw new RangeError(
            `"${name}": an action's name is 1 to 31 printable ASCII characters, and at most 16 are held`,
        );
    }

    /** A key such as "e" or "mousebutton1". What it is bound to adds to `setInput`. False for an unknown name. */
    setKey(key: string, value: boolean | number): boolean {
        const core = this.tree?.core;
        return Boolean(core?.scoped(() => core.c.tumble_set_key(core.client, core.put(key), Number(value))));
    }

    /** While it is on, nothing is held. */
    setTyping(typing: boolean): void {
        this.call((c, client) => c.tumble_set_typing(client, Number(typing)));
    }

    /** The bindings that are on, for hints and touch buttons. */
    get actions(): Action[] {
        return this.tree ? readActions(this.tree) : [];
    }

    /** Once a frame. It also sets the focus, and the look until `setInput` gives another. */
    setCamera(camera: Camera): void {
        if (this.tree) writeCamera(this.tree.core, camera);
    }

    /** What to draw with while a LocalScript has taken the camera. */
    get scriptedCamera(): Camera | null {
        return this.tree ? readScriptedCamera(this.tree.core) : null;
    }

    /** Where the camera is. When not all fits the connection, what is near it comes first. */
    setFocus(position: ArrayLike<number>): void {
        this.call((c, client) => c.tumble_set_focus(client, position[0], position[1], position[2]));
    }

    /** For tests: has the server send checksums of the copy. See `stats.checks`. */
    setChecking(on: boolean): void {
        this.call((c, client) => c.tumble_set_checking(client, Number(on)));
    }

    /** Makes this client's link worse, to try a game on a bad one. */
    impair(impairment: Impairment): void {
        const { latency = 0, jitter = 0, loss = 0 } = (this.impairment = impairment);
        this.call((c, client) => c.web_impair(client, latency, jitter, loss));
    }

    /** Against the world as it is drawn, but for the own character. The direction's length is the reach. */
    raycast(origin: ArrayLike<number>, direction: ArrayLike<number>, options: QueryOptions = {}): Hit | null {
        return this.cast({ ...options, position: origin }, direction);
    }

    /** The same for a ball or a box. */
    cast(query: Query, direction: ArrayLike<number>): Hit | null {
        return this.tree ? cast(this.tree, query, direction) : null;
    }

    /** What the ball or box reaches into, nearest first. */
    overlap(query: Query): Instance[] {
        return this.tree ? overlap(this.tree, query) : [];
    }

    /** The limbs to draw of a `rigged` character, in world space. */
    limbs(character: Instance): Limb[] {
        return this.tree ? readLimbs(this.tree, character) : [];
    }

    /** What plays on a character, or on the parent of an Animator, by rising priority. */
    tracks(instance: Instance): Track[] {
        return this.tree ? readTracks(this.tree, instance) : [];
    }

    /** A Part that only this client has. Rays hit it, and nothing collides with it. */
    addPart(): Instance {
        const tree = this.reached(),
            part = tree.wrap(tree.core.c.tumble_add_part(tree.core.client));
        if (!part) throw new RangeError("the client has not joined, or has too many parts of its own");
        return part;
    }

    removePart(part: Instance): void {
        const tree = this.reached();
        if (tree.holds(part) && tree.core.c.tumble_remove_part(tree.core.client, part.id)) tree.remove(part);
    }

    /** The shape of the MeshParts whose `collisionMesh` is `path`, so that the server need not send it. */
    addMesh(path: string, { points, corners }: Mesh): void {
        const { core } = this.reached(),
            M = C.TumbleMesh;
        core.scoped(() => {
            const at = core.sized(M);
            core.setWord(at + M.point_count, points.length / 3);
            core.setWord(at + M.triangle_count, corners.length / 3);
            core.setWord(at + M.points, core.put(points));
            core.setWord(at + M.corners, core.put(corners));
            if (!core.c.tumble_add_mesh(core.client, core.put(path), at)) throw new RangeError(`${path} is ill-formed`);
        });
    }

    protected override started(): void {
        this.impair(this.impairment);
    }

    private call<T>(work: (c: Exports, client: number) => T): T | undefined {
        return this.tree ? work(this.tree.core.c, this.tree.core.client) : undefined;
    }

    private reached(): Tree {
        if (!this.tree) throw new Error("the world has not come yet: await client.ready");
        return this.tree;
    }

    private root(get: "tumble_workspace" | "tumble_storage"): Instance {
        const tree = this.reached(),
            root = tree.wrap(tree.core.c[get](tree.core.client));
        if (!root) throw new Error("the world has not come yet: await client.ready");
        return root;
    }
}

/** Joins the server whose --web address this is, and resolves once the whole world has come. */
export async function connect(address: string | URL, options?: Options): Promise<Client> {
    const client = new Client(address, options);
    await client.ready;
    return client;
}
