// Keeps a row in a batch for each surface of each part that can be seen, and finds the one under the pointer.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import { Art, type Surface } from "./art.js";
import { type Batch, FINISH, MARK, PAINT, ROW_FLOATS, type Row, SIZE } from "./batches.js";
import { finishOf, paintOf } from "./finishes.js";
import { SHAPES, creased, fit, stretched } from "./shapes.js";
import type { Stage } from "./stage.js";
import { Ground, PAINTS } from "./terrain.js";
import type { World } from "./world.js";

interface Drawing {
    batch: Batch;
    size: number[];
    /** In place of the part's own. */
    paint?: number[];
}

const DEFAULT_COLOR = 0xa3a2a5,
    WATER_COLOR = 0x2e9bd6;
const NO_ROWS: Row[] = [];
const ART = " in art ";
const ANCHORED = 0,
    ASLEEP = 1,
    AWAKE = 2;

export class Parts {
    readonly rows = new Map<Instance, Row[]>();
    private readonly grounds = new Map<Instance, Ground>();
    /** Those whose row is to be made anew. */
    private readonly changed = new Set<Instance>();
    /** The names of the art that has come since the last frame. */
    private readonly newArt = new Set<string>();
    private readonly art = new Art((name) => this.newArt.add(name));

    constructor(
        private readonly stage: Stage,
        private readonly world: World,
    ) {
        const { client } = world;
        const note = (instance: Instance): unknown => world.solids.has(instance) && this.changed.add(instance);
        client.on("entered", note);
        client.on("property", note);
        client.on("property", (_, name) => name === "levelVersion" && this.art.refresh());
        client.on("left", (instance) => this.renew(instance));
        client.on("mesh", (path) => {
            stage.discard((_, name) => name.endsWith(` of ${path}`)); // a reload may have changed it
            for (const solid of world.solids) if (solid.properties.collisionMesh === path) this.changed.add(solid);
        });
    }

    update(showsSleep: boolean): void {
        if (this.newArt.size) {
            this.stage.discard((_, name) => this.newArt.has(name.slice(name.indexOf(ART) + ART.length)));
            for (const solid of this.world.solids) if (this.newArt.has(solid.properties.mesh)) this.changed.add(solid);
            this.newArt.clear();
        }
        for (const instance of this.changed) this.renew(instance);
        const { instances, floats } = this.world.client.poses();
        instances.forEach((instance, i) => this.move(instance, floats, 7 * i, showsSleep));
    }

    /** The nearest part or character that the ray meets, by the shape that is drawn. `way` is of length 1. */
    pick(origin: THREE.Vector3, way: THREE.Vector3): Instance | null {
        const caster = new THREE.Raycaster(origin, way),
            round = SHAPES.sphere();
        const probe = new THREE.Mesh(round, new THREE.ShaderMaterial({ side: THREE.DoubleSide }));
        let nearest = null;
        for (const instance of [...this.rows.keys(), ...this.world.characters]) {
            const { radius, height } = instance.properties;
            for (const row of this.rows.get(instance) ?? [null]) {
                const at = row ? row.index * ROW_FLOATS + SIZE : 0;
                const [x, y, z, pulled] = row
                    ? row.batch.floats.subarray(at, at + 4)
                    : [2 * radius, height, 2 * radius, 0];
                probe.geometry = row ? row.batch.shape : round;
                probe.matrixWorld.compose(
                    new THREE.Vector3().fromArray(instance.pose),
                    new THREE.Quaternion().fromArray(instance.pose, 3),
                    new THREE.Vector3(x, y + pulled, z),
                );
                const [hit] = caster.intersectObject(probe);
                if (!hit) continue;
                nearest = instance;
                caster.far = hit.distance;
            }
        }
        return nearest;
    }

    private renew(instance: Instance): void {
        const ground = this.grounds.get(instance);
        for (const row of this.rows.get(instance) ?? NO_ROWS) row.batch.remove(row);
        this.rows.delete(instance);
        this.changed.delete(instance);
        const visible = instance.inWorkspace && instance.properties.transparency < 1;
        if (ground && (!visible || ground.side !== instance.properties.resolution)) {
            this.stage.discard((batch) => batch.shape === ground.geometry);
            this.grounds.delete(instance);
        }
        if (!visible) return;
        const { color, material, transparency, water } = instance.properties,
            isTerrain = instance.isA("Terrain");
        // Water that the world has not styled still looks like water.
        const opacity = water && !transparency ? 0.65 : 1 - transparency;
        const surfaces = instance.isA("MeshPart") ? this.art.get(instance.properties.mesh) : null;
        const drawings = surfaces?.map((surface, i) => this.chooseArt(instance, surface, i)) ?? [
            isTerrain ? this.chooseGround(instance) : this.choose(instance, opacity),
        ];
        const own = paintOf(water && color.hex === DEFAULT_COLOR ? WATER_COLOR : color.hex, opacity);
        const rows = drawings.map(({ batch, size, paint = own }) => {
            const row = batch.add(),
                at = row.index * ROW_FLOATS;
            batch.floats.set(size, at + SIZE);
            batch.floats.set(paint, at + PAINT);
            batch.floats.set(finishOf(water ? "water" : isTerrain ? "grass" : material), at + FINISH);
            return row;
        });
        this.rows.set(instance, rows);
        this.move(instance, instance.pose, 0, true);
    }

    /** A part's colour and transparency replace the art's, unless they are the defaults. */
    private chooseArt(part: Instance, surface: Surface, index: number): Drawing {
        const { size, mesh, color, transparency } = part.properties;
        const opacity = transparency ? 1 - transparency : surface.opacity,
            style = opacity < 1 || surface.blends ? "clear" : "mesh";
        return {
            batch: this.stage.batch(`${index}${ART}${mesh}`, style, () => surface.geometry, surface),
            size: [...size, 0],
            paint: color.hex === DEFAULT_COLOR ? [...surface.color.toArray(), opacity] : paintOf(color.hex, opacity),
        };
    }

    private choose(part: Instance, opacity: number): Drawing {
        const { shape, size, anchored, collisionMesh, water } = part.properties,
            isMesh = part.isA("MeshPart");
        const blended = opacity === 1 ? null : water ? "water" : "clear",
            meshStyle = blended ?? "mesh";
        const known = isMesh && this.stage.batches.get(`${meshStyle} of ${collisionMesh}`);
        if (known) return { batch: known, size: [...size, 0] };
        const mesh = isMesh ? part.getMesh() : null;
        if (mesh?.corners.length) {
            return {
                batch: this.stage.batch(`of ${collisionMesh}`, meshStyle, () => creased(stretched(mesh))),
                size: [...size, 0],
            };
        }
        const [name, fitted] = fit(shape, size),
            style = blended ?? (name === "box" ? "box" : "solid");
        // Anchored parts are kept apart, so that they are not sent to the GPU again whenever a loose one moves.
        return {
            batch: this.stage.batch(`${anchored ? "anchored" : "loose"} ${name}`, style, SHAPES[name]),
            size: fitted,
        };
    }

    private chooseGround(terrain: Instance): Drawing {
        const { resolution, color, material } = terrain.properties;
        const ground = this.grounds.get(terrain) ?? new Ground(resolution);
        this.grounds.set(terrain, ground);
        ground.shape(terrain.properties, color.hex === DEFAULT_COLOR ? 1 + PAINTS.indexOf(material) : 0);
        return { batch: this.stage.batch(String(terrain.id), "terrain", () => ground.geometry), size: [1, 1, 1, 0] };
    }

    private move(instance: Instance, poses: Float32Array, from: number, marks: boolean): void {
        for (const { batch, index } of this.rows.get(instance) ?? NO_ROWS) {
            const { floats } = batch,
                at = index * ROW_FLOATS;
            for (let i = 0; i < 7; i++) {
                batch.stale ||= floats[at + i] !== poses[from + i];
                floats[at + i] = poses[from + i];
            }
            if (!marks) continue;
            floats[at + MARK] = instance.properties.anchored ? ANCHORED : instance.resting ? ASLEEP : AWAKE;
            batch.stale = true;
        }
    }
}
