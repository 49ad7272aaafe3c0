// Keeps a three.js scene in step with a client's workspace.
import * as THREE from "three";
import type { Client, Instance, Mesh } from "./index.js";

export interface SceneOptions {
    /**
     * The game's own object for a part or character, null for none, or undefined for the plain one. The binding sets
     * its position and rotation, and never disposes of it.
     */
    create?(instance: Instance): THREE.Object3D | null | undefined;
}

const LOOKS = new Set([
    "size",
    "shape",
    "color",
    "transparency",
    "collisionMesh",
    "collisionData",
    "heights",
    "radius",
    "height",
]);
const CHARACTER_COLOR = 0xff6b3d;

function triangles({ points, corners }: Mesh): THREE.BufferGeometry {
    const geometry = new THREE.BufferGeometry()
        .setAttribute("position", new THREE.BufferAttribute(points, 3))
        .setIndex(new THREE.BufferAttribute(corners, 1))
        .toNonIndexed()
        .center();
    const size = geometry.boundingBox!.getSize(new THREE.Vector3());
    geometry.scale(1 / (size.x || 1), 1 / (size.y || 1), 1 / (size.z || 1)).computeVertexNormals();
    return geometry;
}

function wedge(): THREE.BufferGeometry {
    const side = new THREE.Shape(
        [
            [0.5, -0.5],
            [-0.5, -0.5],
            [-0.5, 0.5],
        ].map(([x, y]) => new THREE.Vector2(x, y)),
    );
    return new THREE.ExtrudeGeometry(side, { depth: 1, bevelEnabled: false }).rotateY(Math.PI / 2).center();
}

function terrain({ properties: { size, resolution, heights } }: Instance): THREE.BufferGeometry {
    const geometry = new THREE.PlaneGeometry(size[0], size[2], resolution - 1, resolution - 1).rotateX(-Math.PI / 2);
    const { position } = geometry.attributes;
    for (let i = 0; i < position.count; i++) position.setY(i, heights[i] ?? 0);
    geometry.computeVertexNormals();
    return geometry;
}

function geometryOf(instance: Instance): THREE.BufferGeometry {
    const { size, shape, radius, height } = instance.properties;
    if (instance.isA("Character")) return new THREE.CapsuleGeometry(radius, Math.max(0, height - 2 * radius));
    if (instance.isA("Terrain")) return terrain(instance);
    const [x, y, z] = size,
        across = Math.min(x, z) / 2,
        mesh = instance.isA("MeshPart") && instance.getMesh();
    if (mesh && mesh.corners.length) return triangles(mesh).scale(x, y, z);
    switch (shape) {
        case "sphere":
            return new THREE.SphereGeometry(x / 2);
        case "capsule":
            return new THREE.CapsuleGeometry(Math.min(across, y / 2), Math.max(0, y - 2 * across));
        case "cylinder":
            return new THREE.CylinderGeometry(across, across, y);
        case "cone":
            return new THREE.ConeGeometry(across, y);
        case "wedge":
            return wedge().scale(x, y, z);
        default:
            return new THREE.BoxGeometry(x, y, z);
    }
}

function plainObject(instance: Instance): THREE.Mesh<THREE.BufferGeometry, THREE.Material> {
    const { color, transparency = 0 } = instance.properties;
    const material = new THREE.MeshStandardMaterial({
        color: color?.hex ?? CHARACTER_COLOR,
        opacity: 1 - transparency,
        transparent: transparency > 0,
    });
    return Object.assign(new THREE.Mesh(geometryOf(instance), material), {
        visible: transparency < 1,
        castShadow: true,
        receiveShadow: true,
    });
}

export class SceneBinding {
    /** Each has its instance as `userData.instance`. */
    readonly objects = new Map<Instance, THREE.Object3D>();
    private readonly plain = new Map<Instance, ReturnType<typeof plainObject>>();
    private readonly stops: (() => void)[];

    constructor(
        readonly client: Client,
        readonly root: THREE.Object3D,
        private readonly options: SceneOptions = {},
    ) {
        const renew = (instance: Instance): void => {
            this.remove(instance);
            this.add(instance);
        };
        this.stops = [
            client.on("entered", (instance) => this.add(instance)),
            client.on("left", (instance) => this.remove(instance)),
            client.on("property", (instance, name) => LOOKS.has(name) && this.plain.has(instance) && renew(instance)),
            client.on("mesh", (path) =>
                [...this.plain.keys()].filter(({ properties }) => properties.collisionMesh === path).forEach(renew),
            ),
        ];
        for (const instance of client.instances) if (instance.inWorkspace) this.add(instance);
    }

    /** Once a frame, in place of `client.update()`. */
    update(): void {
        this.client.update();
        const { instances, floats } = this.client.poses();
        instances.forEach((instance, i) => this.place(instance, floats, 7 * i));
    }

    dispose(): void {
        for (const stop of this.stops) stop();
        for (const instance of this.objects.keys()) this.remove(instance);
    }

    private add(instance: Instance): void {
        if (!["Part", "Terrain", "Character"].some((base) => instance.isA(base))) return;
        const made = this.options.create?.(instance);
        if (made === undefined) this.plain.set(instance, plainObject(instance));
        const object = made ?? this.plain.get(instance);
        if (!object) return;
        object.name ||= instance.name;
        object.userData.instance = instance;
        this.objects.set(instance, object);
        this.place(instance, instance.pose, 0);
        this.root.add(object);
    }

    private place(instance: Instance, floats: Float32Array, at: number): void {
        const object = this.objects.get(instance);
        object?.position.fromArray(floats, at);
        object?.quaternion.fromArray(floats, at + 3);
    }

    private remove(instance: Instance): void {
        this.objects.get(instance)?.removeFromParent();
        this.plain.get(instance)?.geometry.dispose();
        this.plain.get(instance)?.material.dispose();
        this.objects.delete(instance);
        this.plain.delete(instance);
    }
}
