// Finds what there is to see in a world, for a spectator who has not yet moved the camera.
import * as THREE from "three";
import type { Instance } from "tumble-client";
import type { World } from "./world.js";

const STRAYS = 1 / 50; // at each end of each axis, which do not count
const BACKDROP_STUDS = 60; // what is anchored and longer than this is a floor or scenery
const SMALL_WORLD = 20; // in a world of more anchored parts than this, most are scenery too

function extentOf({ properties: { size, height } }: Instance): number {
    return size ? Math.max(...size) : height;
}

/** What moves, where players appear, and in a small world the fixtures that go with them. */
function subjects({ solids, characters, stud }: World): Instance[] {
    const seen = [...solids].filter(({ properties }) => properties.transparency < 1);
    const lively = seen.filter((part) => part.properties.anchored === false || part.isA("SpawnLocation"));
    const fixtures = seen.filter((part) => part.properties.anchored && extentOf(part) <= BACKDROP_STUDS * stud);
    const solid = fixtures.filter(({ properties }) => properties.canCollide || properties.canTouch);
    const chosen = [...characters, ...lively, ...(solid.length <= SMALL_WORLD || !lively.length ? solid : [])];
    return chosen.length ? chosen : seen;
}

export function boundsOfInterest(world: World): THREE.Box3 {
    const chosen = subjects(world),
        strays = Math.floor(STRAYS * chosen.length),
        bounds = new THREE.Box3();
    if (!chosen.length) return bounds.expandByPoint(new THREE.Vector3());
    const poses = chosen.map(({ pose }) => pose);
    for (let axis = 0; axis < 3; axis++) {
        const edges = (side: number): Float32Array =>
            Float32Array.from(
                chosen,
                ({ properties: { size, height } }, i) => poses[i][axis] + (side * (size ? size[axis] : height)) / 2,
            ).sort();
        bounds.min.setComponent(axis, edges(-1)[strays]);
        bounds.max.setComponent(axis, edges(1)[chosen.length - 1 - strays]);
    }
    return bounds;
}

/** How far from its middle a camera of this turn must be to see all of the box. */
export function rangeFor(bounds: THREE.Box3, turn: THREE.Quaternion, { fov, aspect }: THREE.PerspectiveCamera): number {
    const half = bounds.getSize(new THREE.Vector3()).multiplyScalar(0.5),
        slope = 0.85 * Math.tan((fov * Math.PI) / 360);
    return Math.max(
        ...Array.from({ length: 8 }, (_, bits) => {
            const corner = new THREE.Vector3(bits & 1 ? 1 : -1, bits & 2 ? 1 : -1, bits & 4 ? 1 : -1)
                .multiply(half)
                .applyQuaternion(turn.clone().invert());
            return corner.z + Math.max(Math.abs(corner.x) / aspect, Math.abs(corner.y)) / slope;
        }),
    );
}
