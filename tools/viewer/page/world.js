// The page's copy of the world, kept up from the frames that mirror.c writes.

/**
 * @typedef {object} Instance
 * @property {number} key
 * @property {number} parent
 * @property {string} family Terrain, Part, Character, Constraint, or nothing.
 * @property {string} className
 * @property {Record<string, any>} properties
 * @property {Map<string, any>} attributes
 * @property {Float32Array} pose A position and a quaternion.
 * @property {boolean} resting
 * @property {boolean} shown Whether it is under the workspace.
 * @property {import("./batches.js").Row | null} row Where it is drawn.
 * @typedef {{ points: Float32Array, corners: Uint32Array }} MeshData
 * @typedef {{ changed(instance: Instance): void, moved(instance: Instance): void }} Watcher
 */

const PLACING_FLOATS = 10;

export class World {
    constructor() {
        /** @type {Map<number, Instance>} */
        this.instances = new Map();
        /** @type {Map<number, Set<Instance>>} */
        this.children = new Map();
        /** @type {Map<string, MeshData>} */
        this.meshes = new Map();
        // These hold only what is shown.
        /** @type {Record<"characters" | "constraints" | "attributed", Set<Instance>>} */
        this.all = { characters: new Set(), constraints: new Set(), attributed: new Set() };
        /** @type {Watcher | null} */
        this.watcher = null;
        this.workspace = 0;
        this.stud = 1;
        this.flat = false;
    }

    /** @param {{ key: number } | null | undefined} reference */
    follow(reference) {
        return reference ? this.instances.get(reference.key) : undefined;
    }

    /** @param {Instance} instance */
    path(instance) {
        const names = [instance.properties.name];
        for (let above = this.instances.get(instance.parent); above && above.parent && names.length < 100;) {
            names.unshift(above.properties.name);
            above = this.instances.get(above.parent);
        }
        return names.join("/");
    }

    /** @param {import("./link.js").Frame} frame */
    apply(frame) {
        this.workspace = frame.workspace;
        for (const key of frame.removed) this.remove(key);
        for (const described of frame.instances) this.take(described, frame.blob);
        const [offset, count] = frame.poses;
        const keys = new Float64Array(frame.blob, offset, count * PLACING_FLOATS / 2);
        const floats = new Float32Array(frame.blob, offset, count * PLACING_FLOATS);
        for (let at = 0; at < floats.length; at += PLACING_FLOATS) {
            const instance = this.instances.get(keys[at / 2]);
            if (!instance) continue;
            for (let i = 0; i < 7; i++) instance.pose[i] = floats[at + 2 + i];
            instance.resting = floats[at + 9] > 0;
            if (this.watcher) this.watcher.moved(instance);
        }
    }

    /** @param {number} key */
    remove(key) {
        const instance = this.instances.get(key);
        if (!instance) return;
        this.instances.delete(key);
        this.setParent(instance, 0);
        this.refresh(instance);
    }

    /**
     * @param {import("./link.js").Described} described
     * @param {ArrayBuffer} blob
     */
    take(described, blob) {
        const { key, family, className, properties, mesh } = described;
        const instance = this.instances.get(key) || {
            key, parent: 0, family, className, properties, attributes: new Map(), pose: new Float32Array(7),
            resting: true, shown: false, row: null,
        };
        this.instances.set(key, instance);
        for (const name in properties) {
            const value = properties[name];
            instance.properties[name] = value && value.floats ? new Float32Array(cut(blob, value.floats)) : value;
        }
        instance.attributes = new Map(described.attributes);
        instance.resting = Boolean(described.resting);
        if (described.pose) instance.pose.set(described.pose);
        if (mesh) {
            const points = new Float32Array(cut(blob, mesh.points));
            this.meshes.set(properties.collisionMesh, { points, corners: new Uint32Array(cut(blob, mesh.corners)) });
        }
        if (key === this.workspace) {
            this.stud = properties.units === "meters" ? 0.28 : 1;
            this.flat = properties.dimensions === 2;
        }
        this.setParent(instance, described.parent);
        this.refresh(instance);
    }

    /**
     * @param {Instance} instance
     * @param {number} parent
     */
    setParent(instance, parent) {
        if (instance.parent === parent) return;
        const siblings = this.children.get(instance.parent);
        if (siblings && siblings.delete(instance) && !siblings.size) this.children.delete(instance.parent);
        instance.parent = parent;
        if (parent) this.children.set(parent, (this.children.get(parent) || new Set()).add(instance));
    }

    /** @param {Instance} instance */
    refresh(instance) {
        const parent = this.instances.get(instance.parent), before = instance.shown;
        const shown = instance.key === this.workspace || Boolean(parent && parent.shown);
        instance.shown = shown;
        keep(this.all.characters, instance, shown && instance.family === "Character");
        keep(this.all.constraints, instance, shown && instance.family === "Constraint");
        keep(this.all.attributed, instance, shown && instance.attributes.size > 0);
        if (this.watcher) this.watcher.changed(instance);
        if (shown !== before) for (const child of this.children.get(instance.key) || []) this.refresh(child);
    }
}

/**
 * A copy, so that the frame can be let go.
 * @param {ArrayBuffer} blob
 * @param {import("./link.js").Span} span
 */
function cut(blob, [offset, count]) {
    return blob.slice(offset, offset + 4 * count);
}

/**
 * @param {Set<Instance>} set
 * @param {Instance} instance
 * @param {boolean} belongs
 */
function keep(set, instance, belongs) {
    if (belongs) set.add(instance);
    else set.delete(instance);
}
