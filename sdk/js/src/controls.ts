// The bindings of keys, and the camera.
import * as C from "./abi.js";
import type { Core } from "./core.js";
import type { Instance } from "./instance.js";
import type { Tree } from "./tree.js";

export interface Action {
    name: string;
    label: string;
    keys: string[];
    /** Its InputAction; null if it is built in. */
    instance: Instance | null;
    value: number;
}

export interface Camera {
    /** A position and a quaternion. It looks along its -Z. */
    pose: ArrayLike<number>;
    /** Degrees from bottom to top. */
    fieldOfView: number;
    width: number;
    height: number;
}

export function readActions(tree: Tree): Action[] {
    const { core } = tree,
        A = C.TumbleAction;
    return core.list(
        A.BYTES,
        (at, capacity) => core.c.tumble_actions(core.client, at, capacity),
        (at) => ({
            name: core.text(core.word(at + A.name)),
            label: core.text(core.word(at + A.label)),
            keys:
                core
                    .text(core.word(at + A.keys))
                    .toLowerCase()
                    .match(/[^, ]+/g) ?? [],
            instance: tree.wrap(core.id(at + A.instance)),
            value: core.view.getFloat32(at + A.value, true),
        }),
    );
}

export function writeCamera(core: Core, { pose, fieldOfView, width, height }: Camera): void {
    if (pose.length !== 7) throw new TypeError("expected a pose of 7 numbers");
    const V = C.TumbleCamera,
        at = core.sized(V);
    core.floats(at + V.pose, 7).set(pose);
    core.view.setFloat32(at + V.field_of_view, fieldOfView, true);
    core.setWord(at + V.width, width);
    core.setWord(at + V.height, height);
    core.c.tumble_set_camera(core.client, at);
}

export function readScriptedCamera(core: Core): Camera | null {
    const V = C.TumbleCamera,
        at = core.sized(V);
    if (!core.c.tumble_scripted_camera(core.client, at)) return null;
    return {
        pose: core.floats(at + V.pose, 7).slice(),
        fieldOfView: core.view.getFloat32(at + V.field_of_view, true),
        width: core.word(at + V.width),
        height: core.word(at + V.height),
    };
}
