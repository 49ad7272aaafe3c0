// The renderer: the sky, the sun's shadows, and the batches that everything else is drawn in.
import * as THREE from "three";
import type { Surface } from "./art.js";
import { Batch, CASTER_LAYER } from "./batches.js";
import type { Camera } from "./camera.js";
import { Pace, hasGpu } from "./pace.js";
import * as GLSL from "./shaders.js";

export type Style = "solid" | "box" | "mesh" | "terrain" | "clear" | "water" | "overlay";

interface Frame {
    stud: number;
    seconds: number;
    shadows: boolean;
    sleep: boolean;
}

const FAR_SHADOW_FACTOR = 5;
const SUN = new THREE.Vector3(-0.66, 0.64, 0.39).normalize();

/** Smooth random values that change over 8 of its 256 texels, and repeat. */
function makeNoise(anisotropy: number): THREE.DataTexture {
    let seed = 1;
    const knots = Float32Array.from({ length: 32 * 32 * 4 }, () => (seed = (seed * 16807) % 2147483647) / 2147483647);
    const ease = (t: number): number => t * t * (3 - 2 * t);
    const bytes = Uint8Array.from({ length: 256 * 256 * 4 }, (_, i) => {
        const x = (i >> 2) & 255,
            y = i >> 10,
            u = ease((x % 8) / 8),
            v = ease((y % 8) / 8);
        const knot = (right: number, down: number): number =>
            knots[((((y >> 3) + down) % 32) * 32 + (((x >> 3) + right) % 32)) * 4 + (i % 4)];
        return 255 * ((knot(0, 0) * (1 - u) + knot(1, 0) * u) * (1 - v) + (knot(0, 1) * (1 - u) + knot(1, 1) * u) * v);
    });
    return Object.assign(new THREE.DataTexture(bytes, 256, 256), {
        wrapS: THREE.RepeatWrapping,
        wrapT: THREE.RepeatWrapping,
        magFilter: THREE.LinearFilter,
        minFilter: THREE.LinearMipmapLinearFilter,
        generateMipmaps: true,
        anisotropy,
        needsUpdate: true,
    });
}

class ShadowMap {
    readonly target: THREE.WebGLRenderTarget;
    readonly camera = new THREE.OrthographicCamera();
    readonly matrix = new THREE.Matrix4();

    /** @param texels Along an edge. */
    constructor(readonly texels: number) {
        this.target = new THREE.WebGLRenderTarget(texels, texels, { stencilBuffer: false });
        this.target.depthTexture = new THREE.DepthTexture(texels, texels, THREE.UnsignedIntType);
        this.camera.layers.set(CASTER_LAYER);
        this.camera.lookAt(SUN.clone().negate());
    }

    /** It moves by whole texels, so that edges do not crawl. Returns the side of one. */
    cover(center: THREE.Vector3, eye: THREE.Vector3, reach: number): number {
        const { camera } = this,
            texel = (2 * reach) / this.texels;
        camera.position
            .copy(center)
            .applyQuaternion(camera.quaternion.clone().conjugate())
            .multiplyScalar(1 / texel)
            .round()
            .multiplyScalar(texel)
            .applyQuaternion(camera.quaternion)
            .sub(eye);
        Object.assign(camera, {
            left: -reach,
            right: reach,
            bottom: -reach,
            top: reach,
            near: -12 * reach,
            far: 4 * reach,
        });
        camera.updateProjectionMatrix();
        camera.updateMatrixWorld();
        this.matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
        return texel;
    }
}

export class Stage {
    readonly pace: Pace;
    readonly renderer: THREE.WebGLRenderer;
    readonly camera = new THREE.PerspectiveCamera(55, innerWidth / innerHeight);
    /** By style and name. */
    readonly batches = new Map<string, Batch>();
    private readonly scene = new THREE.Scene();
    private readonly maps: ShadowMap[];
    private readonly uniforms: Record<string, THREE.IUniform>;
    /** In the order that they are drawn in. */
    private readonly styles: Record<Style, THREE.ShaderMaterial>;
    private readonly caster: THREE.ShaderMaterial;

    /** @param quality "high" or "low"; or else by the GPU, and the resolution by the frame rate. */
    constructor(
        readonly canvas: HTMLCanvasElement,
        quality: string | null,
    ) {
        const high = quality ? quality === "high" : hasGpu();
        const context = canvas.getContext("webgl2", { alpha: false, antialias: high });
        if (!context) throw new Error("This browser has no WebGL 2, which the viewer needs.");
        this.pace = new Pace(context, !quality);
        this.renderer = new THREE.WebGLRenderer({ canvas, context });
        this.maps = [0, 1].map(() => new ShadowMap(high ? 2048 : 1024));
        this.uniforms = {
            eye: { value: new THREE.Vector3() },
            sun: { value: SUN },
            time: { value: 0 },
            noise: { value: makeNoise(high ? 4 : 1) },
            stud: { value: 1 },
            sight: { value: 1 },
            showsSleep: { value: false },
            texels: { value: new THREE.Vector3() },
            nearMap: { value: this.maps[0].target.depthTexture },
            toNearMap: { value: this.maps[0].matrix },
            farMap: { value: this.maps[1].target.depthTexture },
            toFarMap: { value: this.maps[1].matrix },
        };
        const surface = (more: THREE.ShaderMaterialParameters): THREE.ShaderMaterial =>
            this.material(GLSL.SURFACE_VERTEX, GLSL.SURFACE_FRAGMENT, more);
        const blended = { transparent: true, depthWrite: false };
        this.styles = {
            box: surface({ defines: { BEVELLED: 1 } }),
            solid: surface({}),
            mesh: surface({ side: THREE.DoubleSide }),
            terrain: surface({ defines: { TERRAIN: 1 } }),
            water: surface(blended),
            clear: surface(blended),
            overlay: this.material(GLSL.SURFACE_VERTEX, GLSL.OVERLAY_FRAGMENT, { ...blended, depthTest: false }),
        };
        this.caster = this.material(GLSL.SHADOW_VERTEX, GLSL.SHADOW_FRAGMENT, {
            side: THREE.DoubleSide,
            colorWrite: false,
        });
        const sky = this.material(GLSL.SKY_VERTEX, GLSL.SKY_FRAGMENT, { depthWrite: false });
        this.scene.add(
            Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), sky), {
                frustumCulled: false,
                renderOrder: Object.keys(this.styles).length,
            }),
        );
    }

    private material(
        vertexShader: string,
        fragmentShader: string,
        more: THREE.ShaderMaterialParameters,
    ): THREE.ShaderMaterial {
        return new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms: this.uniforms, ...more });
    }

    private materialOf(style: Style, art?: Surface): THREE.ShaderMaterial {
        if (!art) return this.styles[style];
        const { transparent, depthWrite } = this.styles[style];
        return this.material(GLSL.SURFACE_VERTEX, GLSL.SURFACE_FRAGMENT, {
            uniforms: { ...this.uniforms, picture: { value: art.map }, cutoff: { value: art.cutoff } },
            defines: art.map ? { TEXTURED: 1 } : {},
            vertexColors: "color" in art.geometry.attributes,
            side: THREE.DoubleSide,
            transparent,
            depthWrite,
        });
    }

    /** The batch of this name and style, which is made at its first use. */
    batch(name: string, style: Style, makeShape: () => THREE.BufferGeometry, art?: Surface): Batch {
        let batch = this.batches.get(`${style} ${name}`);
        if (batch) return batch;
        batch = new Batch(makeShape(), this.materialOf(style, art), !this.styles[style].transparent);
        batch.mesh.renderOrder = Object.keys(this.styles).indexOf(style);
        this.scene.add(batch.mesh);
        this.batches.set(`${style} ${name}`, batch);
        return batch;
    }

    discard(isDone: (batch: Batch, name: string) => boolean): void {
        for (const [name, batch] of this.batches) {
            if (!isDone(batch, name)) continue;
            this.scene.remove(batch.mesh);
            batch.mesh.geometry.dispose();
            this.batches.delete(name);
        }
    }

    private drawShadows(view: Camera, stud: number): void {
        // In steps, since each change of the reach makes the edges jump.
        const reach = stud * 1.5 ** Math.ceil(Math.log(Math.max(50, (0.6 * view.range) / stud)) / Math.log(1.5));
        const [fine, coarse] = this.maps.map((map, i) => {
            const own = reach * FAR_SHADOW_FACTOR ** i;
            const texel = map.cover(
                view
                    .ahead()
                    .multiplyScalar(0.7 * own)
                    .add(view.eye),
                view.eye,
                own,
            );
            this.renderer.setRenderTarget(map.target);
            this.scene.overrideMaterial = this.caster;
            this.renderer.render(this.scene, map.camera);
            return texel;
        });
        this.scene.overrideMaterial = null;
        this.renderer.setRenderTarget(null);
        this.uniforms.texels.value.set(fine, coarse, this.maps[0].texels);
    }

    draw(view: Camera, { stud, seconds, shadows, sleep }: Frame): void {
        const { canvas, camera, uniforms } = this,
            scale = Math.min(devicePixelRatio, 2) * this.pace.resolution;
        const width = Math.max(1, Math.floor(canvas.clientWidth * scale));
        const height = Math.max(1, Math.floor(canvas.clientHeight * scale));
        if (width !== canvas.width || height !== canvas.height) this.renderer.setSize(width, height, false);
        Object.assign(camera, {
            aspect: width / height,
            fov: view.fieldOfView,
            near: Math.max(0.3 * stud, view.range / 100),
            far: 1e6 * stud,
        });
        camera.quaternion.copy(view.turn);
        camera.updateProjectionMatrix();
        uniforms.eye.value.copy(view.eye);
        uniforms.time.value = seconds % 3200;
        uniforms.stud.value = stud;
        uniforms.sight.value = 1300 * stud + 4 * view.range;
        uniforms.showsSleep.value = sleep;
        uniforms.texels.value.set(0, 0, 0);
        for (const batch of this.batches.values()) batch.upload();
        if (shadows) this.drawShadows(view, stud);
        this.renderer.render(this.scene, camera);
        this.pace.drawn(seconds);
    }
}
