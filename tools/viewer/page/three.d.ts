// The part of three.js r111 that the page uses. Debian's package has no types.
type Numbers = { [index: number]: number };

export class Vector3 {
    constructor(x?: number, y?: number, z?: number);
    x: number;
    y: number;
    z: number;
    set(x: number, y: number, z: number): this;
    setComponent(axis: number, value: number): this;
    clone(): Vector3;
    copy(other: Vector3): this;
    add(other: Vector3): this;
    sub(other: Vector3): this;
    cross(other: Vector3): this;
    addVectors(a: Vector3, b: Vector3): this;
    subVectors(a: Vector3, b: Vector3): this;
    addScaledVector(other: Vector3, factor: number): this;
    multiplyScalar(factor: number): this;
    lerp(other: Vector3, share: number): this;
    negate(): this;
    normalize(): this;
    round(): this;
    applyQuaternion(turn: Quaternion): this;
    project(camera: Camera): this;
    unproject(camera: Camera): this;
    dot(other: Vector3): number;
    distanceTo(other: Vector3): number;
    length(): number;
    fromArray(numbers: Numbers, offset?: number): this;
    toArray(numbers?: Numbers, offset?: number): number[];
}

export class Quaternion {
    clone(): Quaternion;
    copy(other: Quaternion): this;
    conjugate(): this;
    multiply(other: Quaternion): this;
    setFromAxisAngle(axis: Vector3, radians: number): this;
    setFromEuler(angles: Euler): this;
    setFromUnitVectors(from: Vector3, to: Vector3): this;
    fromArray(numbers: Numbers, offset?: number): this;
    toArray(numbers?: Numbers, offset?: number): number[];
}

export class Euler { constructor(x: number, y: number, z: number, order: string); }
export class Curve { getPoint: (t: number) => Vector3; }

export class Matrix4 {
    compose(position: Vector3, turn: Quaternion, scale: Vector3): this;
    multiplyMatrices(a: Matrix4, b: Matrix4): this;
}

export class BufferAttribute {
    constructor(numbers: Numbers, itemSize: number, normalized?: boolean);
    needsUpdate: boolean;
}

export class InstancedInterleavedBuffer {
    constructor(floats: Float32Array, stride: number);
    needsUpdate: boolean;
    updateRange: { offset: number, count: number };
    setUsage(usage: number): this;
}

export class InterleavedBufferAttribute { constructor(buffer: InstancedInterleavedBuffer, size: number, offset: number); }

export class BufferGeometry {
    attributes: Record<string, BufferAttribute>;
    index: BufferAttribute | null;
    boundingSphere: object | null;
    maxInstancedCount?: number;
    setAttribute(name: string, attribute: BufferAttribute | InterleavedBufferAttribute): this;
    setIndex(index: BufferAttribute | null): void;
    scale(x: number, y: number, z: number): this;
    dispose(): void;
}

export class InstancedBufferGeometry extends BufferGeometry {}
export class BoxBufferGeometry extends BufferGeometry { constructor(x: number, y: number, z: number); }
export class PlaneBufferGeometry extends BufferGeometry { constructor(x: number, y: number); }
export class SphereBufferGeometry extends BufferGeometry { constructor(radius: number, around: number, rings: number); }
export class CylinderBufferGeometry extends BufferGeometry {
    constructor(top: number, bottom: number, height: number, around: number, rings?: number);
}
export class TubeBufferGeometry extends BufferGeometry {
    constructor(path: Curve, along: number, radius: number, around: number);
}

export class ShaderMaterial {
    constructor(options: object);
    transparent: boolean;
}

export class DataTexture { constructor(bytes: Uint8Array, width: number, height: number); }
export class DepthTexture { constructor(width: number, height: number, type: number); }

export class Object3D {
    position: Vector3;
    quaternion: Quaternion;
    matrixWorld: Matrix4;
    layers: { set(layer: number): void, enable(layer: number): void };
    visible: boolean;
    frustumCulled: boolean;
    renderOrder: number;
    add(child: Object3D): this;
    remove(child: Object3D): this;
    lookAt(point: Vector3): void;
    updateMatrixWorld(): void;
}

export class Scene extends Object3D { overrideMaterial: ShaderMaterial | null; }

export class Mesh extends Object3D {
    constructor(geometry: BufferGeometry, material: ShaderMaterial);
    geometry: BufferGeometry;
}

export class Camera extends Object3D {
    projectionMatrix: Matrix4;
    matrixWorldInverse: Matrix4;
    updateProjectionMatrix(): void;
}

export class OrthographicCamera extends Camera {}
export class PerspectiveCamera extends Camera { constructor(degrees: number); }

export class Raycaster {
    constructor(origin: Vector3, way: Vector3);
    far: number;
    intersectObject(object: Object3D): { distance: number }[];
}

export class WebGLRenderTarget {
    constructor(width: number, height: number, options: object);
    depthTexture: DepthTexture;
}

export class WebGLRenderer {
    constructor(options: { canvas: HTMLCanvasElement, context: WebGL2RenderingContext });
    setSize(width: number, height: number, updateStyle: boolean): void;
    setRenderTarget(target: WebGLRenderTarget | null): void;
    render(scene: Scene, camera: Camera): void;
}

export const DoubleSide: number, DynamicDrawUsage: number, LinearFilter: number, LinearMipmapLinearFilter: number,
    RepeatWrapping: number, UnsignedIntType: number;
