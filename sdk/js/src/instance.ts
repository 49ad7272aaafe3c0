// An instance of the world, as an object that lasts as long as it does.
import * as C from "./abi.js";
import { Emitter } from "./emitter.js";
import type { Tree } from "./tree.js";
import { type Value, readValue, writeValues } from "./values.js";

/** Each is a Value. Which one is up to the server's classes and scripts, so a game says what it expects. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Named = Readonly<Record<string, any>>;

export interface InstanceEvents {
    property: [name: string];
    /** Without a name, any of them may have changed. */
    attribute: [name: string | null];
    parent: [];
    removed: [];
    /** Of a RemoteEvent. */
    message: Value[];
}

/** A call of a RemoteFunction failed. The message is the script's reason, or says what else went wrong. */
export class CallError extends Error {
    override name = "CallError";
}

export interface Mesh {
    /** x, y, z. Their bounding box is to be stretched to the part's size. */
    points: Float32Array;
    /** Three for each triangle. */
    corners: Uint32Array;
}

export class Instance extends Emitter<InstanceEvents> {
    readonly className: string;
    name: string;
    parent: Instance | null = null;
    /** In no particular order. */
    readonly children = new Set<Instance>();
    /** Whether it is the workspace or lies under it, and so is to be drawn. */
    inWorkspace = false;
    destroyed = false;
    private known?: Record<string, Value>;
    private lastPose?: Float32Array;

    /** @internal */
    constructor(
        private readonly tree: Tree,
        readonly id: bigint,
    ) {
        super();
        const { core } = tree;
        this.className = core.text(core.c.tumble_class(core.client, id));
        this.name = core.text(core.c.tumble_name(core.client, id));
    }

    isA(className: string): boolean {
        return this.tree.isA(this, className);
    }

    /** Follows a path such as "Mill/Crate#2" down from here. */
    find(path: string): Instance | null {
        const { core } = this.tree;
        return this.tree.wrap(core.scoped(() => core.c.tumble_find(core.client, this.id, core.put(path))));
    }

    /** From below the workspace. */
    get path(): string {
        const { core } = this.tree,
            size = core.c.tumble_path(core.client, this.id, 0, 0) + 1;
        return core.scoped(() => {
            const at = core.allocate(size);
            core.c.tumble_path(core.client, this.id, at, size);
            return core.text(at);
        });
    }

    /** The replicated ones, by name. The object is kept up. */
    get properties(): Named {
        if (this.known) return this.known;
        this.known = Object.create(null) as Record<string, Value>;
        for (const name of this.names("tumble_property_name")) this.refresh(name);
        return this.known;
    }

    /** As they are now, with what shared modules predict. Each read makes a new object. */
    get attributes(): Named {
        const all: Record<string, Value> = Object.create(null);
        for (const name of this.names("tumble_attribute_name")) all[name] = this.getAttribute(name);
        return all;
    }

    getAttribute(name: string): Named[string] {
        return this.read("tumble_attribute", name);
    }

    /**
     * What to draw now: x, y, z and a quaternion's x, y, z, w. Each read fills in the same array. What has no pose
     * stands at the origin.
     */
    get pose(): Float32Array {
        const { core } = this.tree,
            pose = (this.lastPose ??= Float32Array.of(0, 0, 0, 0, 0, 0, 1));
        if (core.c.tumble_pose(core.client, this.id, core.scratch)) pose.set(core.floats(core.scratch, 7));
        return pose;
    }

    /** The server's pose at a time of its world, in seconds; or else the newest that has come. */
    poseAt(time = Infinity): Float32Array | null {
        const { core } = this.tree;
        return core.c.tumble_pose_at(core.client, this.id, time, core.scratch)
            ? core.floats(core.scratch, 7).slice()
            : null;
    }

    get resting(): boolean {
        return Boolean(this.tree.core.c.tumble_is_resting(this.tree.core.client, this.id));
    }

    get predicted(): boolean {
        return Boolean(this.tree.core.c.tumble_is_predicted(this.tree.core.client, this.id));
    }

    /** A MeshPart's `collisionMesh`. If that is not here yet, this asks for it, and the client's `mesh` event follows. */
    getMesh(): Mesh | null {
        const { core } = this.tree,
            at = core.sized(C.TumbleMesh);
        if (!core.c.tumble_mesh(core.client, this.id, at)) return null;
        const member = (name: keyof typeof C.TumbleMesh): number => core.word(at + C.TumbleMesh[name]);
        return {
            points: core.floats(member("points"), 3 * member("point_count")).slice(),
            corners: core.words(member("corners"), 3 * member("triangle_count")).slice(),
        };
    }

    /**
     * Through a RemoteEvent. False, and nothing is sent, for a spectator, once the client is closed, and while 512 KiB
     * are waiting. Throws for a message that could never be sent.
     */
    send(...values: (Value | undefined)[]): boolean {
        return Boolean(this.post("RemoteEvent", "tumble_send", values));
    }

    /** Of a RemoteFunction. Resolves with what the script's handler returned, or rejects with a CallError. */
    async call(...values: (Value | undefined)[]): Promise<Named[string][]> {
        const number = this.post("RemoteFunction", "tumble_call", values);
        if (!number) throw new CallError("the call cannot be sent: only a joined player can call");
        return new Promise((resolve, reject) => this.tree.calls.set(number, { resolve, reject }));
    }

    /** These three change only this client's copy, of a part that it added or of what the player owns. */
    setProperty(name: string, value: Value): boolean {
        const done = this.write("tumble_set_property", name, value);
        if (done) this.refresh(name);
        return done;
    }

    setAttribute(name: string, value: Value): boolean {
        return this.write("tumble_set_attribute", name, value);
    }

    /** Also, once a frame, for the own character if its `movement` is "client". */
    setPose(pose: ArrayLike<number>): boolean {
        const { core } = this.tree;
        core.floats(core.scratch, 7).fill(0).set(pose);
        return Boolean(core.c.tumble_set_pose(core.client, this.id, core.scratch));
    }

    /** @internal */
    refresh(name: string): void {
        const { core } = this.tree;
        if (name === "name") this.name = core.text(core.c.tumble_name(core.client, this.id)) || this.name;
        if (!this.known) return;
        // No event tells that what a reference names has come or gone, so that is read anew each time.
        const value = this.read("tumble_property", name),
            isReference = value === null || value instanceof Instance;
        const held = isReference ? { get: () => this.read("tumble_property", name) } : { value };
        Object.defineProperty(this.known, name, { ...held, enumerable: true, configurable: true });
    }

    private post(className: string, how: "tumble_send" | "tumble_call", values: (Value | undefined)[]): number {
        const { core } = this.tree;
        if (!this.isA(className)) throw new TypeError(`${this.name} is a ${this.className}, not a ${className}`);
        return core.scoped(() => {
            const { at, count } = writeValues(this.tree, values),
                sent = core.c[how](core.client, this.id, at, count);
            if (sent || core.c.core_write_remote(core.client, this.id, at, count)) return sent;
            throw new RangeError("a message has at most 4096 bytes and 16 levels, and no quaternion, NaN or infinity");
        });
    }

    private names(list: "tumble_property_name" | "tumble_attribute_name"): string[] {
        const { core } = this.tree,
            names: string[] = [];
        for (let at; (at = core.c[list](core.client, this.id, names.length));) names.push(core.text(at));
        return names;
    }

    private read(get: "tumble_property" | "tumble_attribute", name: string): Value {
        const { core } = this.tree;
        core.scoped(() => core.c[get](core.client, this.id, core.put(name), core.scratch));
        return readValue(this.tree);
    }

    private write(set: "tumble_set_property" | "tumble_set_attribute", name: string, value: Value): boolean {
        const { core } = this.tree;
        return core.scoped(() =>
            Boolean(core.c[set](core.client, this.id, core.put(name), writeValues(this.tree, [value]).at)),
        );
    }
}
