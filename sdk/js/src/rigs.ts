// The limbs of characters, and the tracks that move them.
import * as C from "./abi.js";
import type { Instance } from "./instance.js";
import type { Tree } from "./tree.js";

export interface Limb {
    name: string;
    /** In the character's `rigTemplate`; null in the default rig. */
    part: Instance | null;
    shape: string;
    size: Float32Array;
    /** 0xRRGGBB. */
    color: number;
    pose: Float32Array;
}

export interface Track {
    /** The Animation's, or a gait, or "hold". */
    name: string;
    /** Null for one that is built in. */
    animation: Instance | null;
    time: number;
    weight: number;
    priority: number;
}

export function readLimbs(tree: Tree, { id }: Instance): Limb[] {
    const { core } = tree,
        L = C.TumbleLimb;
    return core.list(
        L.BYTES,
        (at, capacity) => core.c.tumble_limbs(core.client, id, at, capacity),
        (at) => ({
            name: core.text(core.word(at + L.name)),
            part: tree.wrap(core.id(at + L.part)),
            shape: core.text(core.word(at + L.shape)),
            size: core.floats(at + L.size, 3).slice(),
            color: core.word(at + L.color),
            pose: core.floats(at + L.pose, 7).slice(),
        }),
    );
}

export function readTracks(tree: Tree, { id }: Instance): Track[] {
    const { core } = tree,
        T = C.TumbleTrack;
    return core.list(
        T.BYTES,
        (at, capacity) => core.c.tumble_tracks(core.client, id, at, capacity),
        (at) => ({
            name: core.text(core.word(at + T.name)),
            animation: tree.wrap(core.id(at + T.animation)),
            time: core.view.getFloat32(at + T.time, true),
            weight: core.view.getFloat32(at + T.weight, true),
            priority: core.view.getInt32(at + T.priority, true),
        }),
    );
}
