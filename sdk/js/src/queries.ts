// Rays, casts and overlaps against the world as it is drawn.
import * as C from "./abi.js";
import type { Instance } from "./instance.js";
import type { Tree } from "./tree.js";

type Instances = Instance | null | (Instance | null)[];

/** As a script's, but for `sizeGradient` and `asSeenBy`. The own character is left out unless `hitOwnCharacter` is set. */
export interface QueryOptions {
    ignore?: Instances;
    include?: Instances;
    hitCharacters?: boolean;
    hitOwnCharacter?: boolean;
    hitNonColliding?: boolean;
    ignoreWater?: boolean;
    collisionGroup?: string;
    collisionMask?: number;
    margin?: number;
    /** An overlap keeps only so many of the nearest. */
    maxParts?: number;
}

/** A box if it has a `size`, a ball if it has a `radius`, and else a ray. */
export interface Query extends QueryOptions {
    position: ArrayLike<number>;
    orientation?: ArrayLike<number>;
    size?: ArrayLike<number>;
    radius?: number;
}

export interface Hit {
    instance: Instance;
    distance: number;
    position: Float32Array;
    normal: Float32Array;
    /** Of a rigged character. */
    limb: string | null;
    /** Of a part. */
    material: string | null;
}

const KEYS = new Set(
    `position orientation size radius ignore include hitCharacters hitOwnCharacter hitNonColliding ignoreWater
    collisionGroup collisionMask margin maxParts`.split(/\s+/),
);

const listOf = (given: Instances | undefined): Instance[] => [given].flat().flatMap((each) => each ?? []);
const vectorOf = (from: ArrayLike<number>): Float32Array => Float32Array.of(from[0], from[1], from[2]);

/** Only within `scoped`. */
function putQuery({ core }: Tree, query: Query, isCast: boolean): number {
    const unknown = Object.keys(query).find((key) => !KEYS.has(key) || (isCast && key === "maxParts"));
    if (unknown) throw new TypeError(`${isCast ? "a cast" : "an overlap"} has no option "${unknown}"`);
    const { hitCharacters = isCast, hitNonColliding = !isCast, collisionGroup } = query;
    const ignore = listOf(query.ignore),
        include = query.include === undefined ? null : listOf(query.include);
    const ids = (list: Instance[]): number => core.put(BigUint64Array.from(list, ({ id }) => id));
    const Q = C.TumbleQuery,
        at = core.allocate(Q.BYTES);
    const words = [
        [Q.size, Q.BYTES],
        [
            Q.flags,
            (hitCharacters ? C.QUERY_CHARACTERS : 0) |
                (hitNonColliding ? C.QUERY_NON_COLLIDING : 0) |
                (query.ignoreWater ? C.QUERY_IGNORE_WATER : 0) |
                (query.hitOwnCharacter ? C.QUERY_OWN_CHARACTER : 0),
        ],
        [Q.collision_mask, query.collisionMask ?? 0],
        [Q.ignore_count, ignore.length],
        [Q.ignore, ids(ignore)],
        [Q.include_count, include?.length ?? 0],
        [Q.include, include ? ids(include) : 0],
        [Q.collision_group, collisionGroup === undefined ? 0 : core.put(collisionGroup)],
    ];
    for (const [offset, word] of words) core.setWord(at + offset, word);
    core.floats(at + Q.pose, 3).set(vectorOf(query.position));
    core.floats(at + Q.pose + C.TumblePose.orientation, 4).set(query.orientation ?? []);
    core.floats(at + Q.box, 3).set(query.size ?? []);
    core.view.setFloat32(at + Q.radius, query.radius ?? 0, true);
    core.view.setFloat32(at + Q.margin, query.margin ?? 0, true);
    return at;
}

export function cast(tree: Tree, query: Query, direction: ArrayLike<number>): Hit | null {
    const { core } = tree,
        H = C.TumbleHit;
    const met = core.scoped(() =>
        core.c.tumble_cast(core.client, putQuery(tree, query, true), core.put(vectorOf(direction)), core.sized(H)),
    );
    if (!met) return null;
    const at = core.scratch,
        id = core.id(at + H.instance);
    const hit = {
        distance: core.view.getFloat32(at + H.distance, true),
        position: core.floats(at + H.position, 3).slice(),
        normal: core.floats(at + H.normal, 3).slice(),
        limb: core.text(core.word(at + H.limb)) || null,
        material: core.text(core.word(at + H.material)) || null,
    };
    const instance = tree.wrap(id);
    return instance && { instance, ...hit };
}

export function overlap(tree: Tree, query: Query): Instance[] {
    const { core } = tree;
    const ids = core.list(
        BigUint64Array.BYTES_PER_ELEMENT,
        (at, capacity) => core.c.tumble_overlap(core.client, putQuery(tree, query, false), at, capacity),
        (at) => core.id(at),
    );
    return ids.slice(0, query.maxParts || undefined).flatMap((id) => tree.wrap(id) ?? []);
}
