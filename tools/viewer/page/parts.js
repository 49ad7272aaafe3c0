// Keeps a row in a batch for each part that can be seen, and finds the one under the pointer.
import * as THREE from "./three.js";
import { FINISH, MARK, PAINT, ROW_FLOATS, SIZE } from "./batches.js";
import { finishOf, paintOf } from "./finishes.js";
import { SHAPES, creased, fit } from "./shapes.js";
import { Ground, PAINTS } from "./terrain.js";

/** @typedef {import("./world.js").Instance} Instance */

const DEFAULT_COLOR = 0xa3a2a5, WATER_COLOR = 0x2e9bd6;
const ANCHORED = 0, ASLEEP = 1, AWAKE = 2;

export class Parts {
    /**
     * @param {import("./stage.js").Stage} stage
     * @param {import("./world.js").World} world
     */
    constructor(stage, world) {
        this.stage = stage;
        this.world = world;
        /** @type {Map<Instance, Ground>} */
        this.grounds = new Map();
    }

    /** @param {Instance} instance */
    changed(instance) {
        if (instance.family !== "Part" && instance.family !== "Terrain") return;
        if (instance.row) instance.row.batch.remove(instance.row);
        instance.row = null;
        const { color, material, transparency, water, resolution } = instance.properties;
        const visible = instance.shown && transparency < 1, ground = this.grounds.get(instance);
        if (ground && (!visible || ground.side !== resolution)) {
            this.stage.discard((batch) => batch.shape === ground.geometry);
            this.grounds.delete(instance);
        }
        if (!visible) return;
        // Water that the world has not styled still looks like water.
        const opacity = water && !transparency ? 0.65 : 1 - transparency;
        const { batch, size } = instance.family === "Terrain" ? this.chooseGround(instance)
            : this.choose(instance, opacity);
        instance.row = batch.add();
        const at = instance.row.index * ROW_FLOATS;
        batch.floats.set(size, at + SIZE);
        batch.floats.set(paintOf(water && color.color === DEFAULT_COLOR ? WATER_COLOR : color.color, opacity),
            at + PAINT);
        batch.floats.set(finishOf(water ? "water" : instance.family === "Terrain" ? "grass" : material), at + FINISH);
        this.moved(instance);
    }

    /**
     * @param {Instance} part
     * @param {number} opacity
     */
    choose({ className, properties: { shape, size, anchored, collisionMesh, water } }, opacity) {
        const blended = opacity === 1 ? null : water ? "water" : "clear", mesh = this.world.meshes.get(collisionMesh);
        if (mesh && mesh.corners.length) {
            const batch = this.stage.batch(`of ${collisionMesh}`, blended || "mesh", () => creased(mesh));
            return { batch, size: [...size, 0] };
        }
        const [name, fitted] = fit(className === "MeshPart" ? "box" : shape, size);
        // Anchored parts are kept apart, so that they are not sent to the GPU again whenever a loose one moves.
        const style = blended || (name === "box" ? "box" : "solid");
        return { batch: this.stage.batch(`${anchored ? "anchored" : "loose"} ${name}`, style, SHAPES[name]),
            size: fitted };
    }

    /** @param {Instance} terrain */
    chooseGround(terrain) {
        const { resolution, color, material } = terrain.properties;
        const ground = this.grounds.get(terrain) || new Ground(resolution);
        this.grounds.set(terrain, ground);
        ground.shape(terrain.properties, color.color === DEFAULT_COLOR ? 1 + PAINTS.indexOf(material) : 0);
        return { batch: this.stage.batch(String(terrain.key), "terrain", () => ground.geometry), size: [1, 1, 1, 0] };
    }

    /** @param {Instance} instance */
    moved({ row, pose, resting, properties }) {
        if (!row) return;
        const { batch } = row, at = row.index * ROW_FLOATS;
        for (let i = 0; i < 7; i++) batch.floats[at + i] = pose[i];
        batch.floats[at + MARK] = properties.anchored ? ANCHORED : resting ? ASLEEP : AWAKE;
        batch.stale = true;
    }

    /**
     * The nearest part or character that the ray meets, by the shape that is drawn.
     * @param {THREE.Vector3} origin
     * @param {THREE.Vector3} way Of length 1.
     */
    pick(origin, way) {
        const caster = new THREE.Raycaster(origin, way), round = SHAPES.sphere();
        const probe = new THREE.Mesh(round, new THREE.ShaderMaterial({ side: THREE.DoubleSide }));
        let nearest = null;
        for (const instance of this.world.instances.values()) {
            const { row, pose, properties: { radius, height } } = instance;
            if (!row && !this.world.all.characters.has(instance)) continue;
            const at = row ? row.index * ROW_FLOATS + SIZE : 0;
            const [x, y, z, pulled] = row ? row.batch.floats.subarray(at, at + 4) : [2 * radius, height, 2 * radius, 0];
            probe.geometry = row ? row.batch.shape : round;
            probe.matrixWorld.compose(new THREE.Vector3().fromArray(pose), new THREE.Quaternion().fromArray(pose, 3),
                new THREE.Vector3(x, y + pulled, z));
            const [hit] = caster.intersectObject(probe);
            if (hit) nearest = instance, caster.far = hit.distance;
        }
        return nearest;
    }
}
