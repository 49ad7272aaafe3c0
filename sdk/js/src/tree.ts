// The objects that stand for one C client's instances, kept up by its events.
import * as C from "./abi.js";
import type { Core } from "./core.js";
import { CallError, Instance } from "./instance.js";
import { type Value, readMessage } from "./values.js";

export interface TreeEvents {
    /** With all its properties and attributes, and after its parent. */
    added: [instance: Instance];
    removed: [instance: Instance];
    /** It has come under the workspace, or is no longer there. These are what a renderer goes by. */
    entered: [instance: Instance];
    left: [instance: Instance];
    parent: [instance: Instance];
    property: [instance: Instance, name: string];
    attribute: [instance: Instance, name: string | null];
    message: [remote: Instance, ...values: Value[]];
    /** The `collisionMesh` of this path has come. */
    mesh: [path: string];
    snapshot: [tick: number];
    /** A shared module made `predicted` ahead of the server, whose copy has now come. The first is removed next. */
    merged: [predicted: Instance, real: Instance];
    /** For a game that moves its own character: go on from the pose and velocity in `client.own`, or the velocity. */
    teleported: [];
    launched: [];
    /** A LocalScript printed this, warned of it, or failed with it. */
    output: [text: string, kind: "print" | "warning" | "error"];
}

const OUTPUTS: Record<number, TreeEvents["output"][1]> = {
    [C.EVENT_PRINT]: "print",
    [C.EVENT_WARNING]: "warning",
    [C.EVENT_ERROR]: "error",
};

interface TreeEmitter {
    emit<Name extends keyof TreeEvents>(name: Name, ...values: TreeEvents[Name]): void;
}

export interface Poses {
    instances: Instance[];
    /** Seven for each instance: x, y, z and a quaternion's x, y, z, w. */
    floats: Float32Array;
}

export class Tree {
    readonly instances = new Map<bigint, Instance>();
    /** Those that await their answers, by number. */
    readonly calls = new Map<number, { resolve(values: Value[]): void; reject(why: Error): void }>();
    /** By the low half of the id. It spares a bigint for each pose in each frame. */
    private readonly byIndex = new Map<number, Instance>();
    private readonly kinships = new Map<string, Map<string, boolean>>();
    private readonly poses: Poses = { instances: [], floats: new Float32Array(0) };

    constructor(
        readonly core: Core,
        private readonly events: TreeEmitter,
    ) {}

    /** An event or a reference may name an instance whose own `added` event is still to come. */
    wrap(signedId: bigint): Instance | null {
        const id = BigInt.asUintN(64, signedId),
            known = this.instances.get(id);
        if (known || !this.core.c.tumble_class(this.core.client, id)) return known ?? null;
        const made = new Instance(this, id);
        this.instances.set(id, made);
        this.byIndex.set(Number(BigInt.asUintN(32, id)), made);
        return made;
    }

    holds(value: object): value is Instance {
        return value instanceof Instance && (value.destroyed || this.instances.get(value.id) === value);
    }

    /** The answer is kept for its class, so that it can still be given for a removed instance. */
    isA({ id, className, destroyed }: Instance, base: string): boolean {
        const { core } = this,
            bases = this.kinships.get(className) ?? new Map<string, boolean>();
        if (bases.has(base) || destroyed) return bases.get(base) ?? base === className;
        const answer = Boolean(core.scoped(() => core.c.tumble_is_a(core.client, id, core.put(base))));
        if (core.c.tumble_class(core.client, id)) this.kinships.set(className, bases.set(base, answer));
        return answer;
    }

    readPoses(which: number): Poses {
        const { core, poses } = this,
            capacity = core.c.tumble_stat(core.client, C.STAT_INSTANCES) + this.instances.size;
        core.scoped(() => {
            const ids = core.allocate(8 * capacity + 8),
                floats = core.allocate(C.TumblePose.BYTES * capacity + 4);
            const count = Math.min(capacity, core.c.tumble_poses(core.client, which, ids, floats, capacity));
            poses.instances.length = count;
            for (let i = 0; i < count; i++) {
                poses.instances[i] = this.byIndex.get(core.word(ids + 8 * i)) ?? this.wrap(core.id(ids + 8 * i))!;
            }
            const { buffer } = poses.floats;
            poses.floats = new Float32Array(
                buffer.byteLength < 28 * count ? new ArrayBuffer(56 * count) : buffer,
                0,
                7 * count,
            );
            poses.floats.set(core.floats(floats, 7 * count));
        });
        return poses;
    }

    /** Takes the TumbleEvent in the scratch room. */
    notice(): void {
        const { core, events } = this,
            { scratch: at } = core,
            E = C.TumbleEvent;
        const kind = core.word(at + E.kind),
            id = core.id(at + E.instance),
            name = core.text(core.word(at + E.name));
        if (kind === C.EVENT_SNAPSHOT) return events.emit("snapshot", Number(core.id(at + E.tick)));
        if (kind === C.EVENT_MESH) return events.emit("mesh", name);
        if (kind === C.EVENT_TELEPORTED) return events.emit("teleported");
        if (kind === C.EVENT_LAUNCHED) return events.emit("launched");
        if (kind === C.EVENT_ANSWER || kind === C.EVENT_CALL_FAILED) {
            const number = core.word(at + E.other),
                call = this.calls.get(number);
            this.calls.delete(number);
            return kind === C.EVENT_ANSWER ? call?.resolve(readMessage(this)) : call?.reject(new CallError(name));
        }
        // Scripts start in the frame of the join, before the caller of `connect` can have begun to listen.
        if (kind in OUTPUTS) return void setTimeout(() => events.emit("output", name, OUTPUTS[kind]));
        const other = this.wrap(core.id(at + E.other)),
            instance = this.wrap(id);
        if (!instance) return;
        switch (kind) {
            case C.EVENT_ADDED:
                this.setParent(instance, this.wrap(core.c.tumble_parent(core.client, id)));
                events.emit("added", instance);
                return this.place(instance);
            case C.EVENT_REMOVED:
                return this.remove(instance);
            case C.EVENT_PARENT:
                this.setParent(instance, this.wrap(core.c.tumble_parent(core.client, id)));
                instance.emit("parent");
                events.emit("parent", instance);
                return this.place(instance);
            case C.EVENT_PROPERTY:
                instance.refresh(name);
                instance.emit("property", name);
                return events.emit("property", instance, name);
            case C.EVENT_ATTRIBUTE:
                instance.emit("attribute", name || null);
                return events.emit("attribute", instance, name || null);
            case C.EVENT_REMOTE: {
                const values = readMessage(this);
                instance.emit("message", ...values);
                return events.emit("message", instance, ...values);
            }
            case C.EVENT_MERGED:
                if (other) events.emit("merged", instance, other);
        }
    }

    failCalls(): void {
        for (const { reject } of this.calls.values()) reject(new CallError("the connection was closed"));
        this.calls.clear();
    }

    remove(instance: Instance): void {
        const index = Number(BigInt.asUintN(32, instance.id));
        this.instances.delete(instance.id);
        if (this.byIndex.get(index) === instance) this.byIndex.delete(index);
        instance.destroyed = true;
        this.setParent(instance, null);
        this.place(instance);
        instance.emit("removed");
        this.events.emit("removed", instance);
    }

    private setParent(instance: Instance, parent: Instance | null): void {
        instance.parent?.children.delete(instance);
        instance.parent = parent;
        parent?.children.add(instance);
    }

    private place(instance: Instance): void {
        const inside = instance.parent?.inWorkspace ?? (instance.className === "Workspace" && !instance.destroyed);
        if (inside === instance.inWorkspace) return;
        instance.inWorkspace = inside;
        this.events.emit(inside ? "entered" : "left", instance);
        for (const child of instance.children) this.place(child);
    }
}
