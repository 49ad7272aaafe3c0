// Fetches the glTF files that MeshParts name, and fits each into a unit cube.
import * as THREE from "three";
import { GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

/** What one material covers. */
export interface Surface {
    geometry: THREE.BufferGeometry;
    color: THREE.Color;
    opacity: number;
    blends: boolean;
    map: THREE.Texture | null;
    /** Texels that are less opaque are not drawn. */
    cutoff: number;
}

interface Entry {
    surfaces: Surface[] | null;
    /** The server's ETag. */
    tag: string | null;
}

/** The server looks for newly named art only five times a second. */
const RETRY_MS = 400;
const DRAWN = new Set(["position", "normal", "uv", "color"]);

const addressOf = (query: Record<string, string>): string => `art?${new URLSearchParams(query)}`;

/** Files may hold whole numbers, which could not be scaled in place. */
function asFloats(attribute: THREE.BufferAttribute | THREE.InterleavedBufferAttribute): THREE.BufferAttribute {
    const size = Math.min(3, attribute.itemSize),
        floats = new Float32Array(attribute.count * size);
    for (let i = 0; i < floats.length; i++) floats[i] = attribute.getComponent(Math.floor(i / size), i % size);
    return new THREE.BufferAttribute(floats, size);
}

function surfaceOf(mesh: THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>): Surface {
    const geometry = new THREE.BufferGeometry().setIndex(mesh.geometry.index);
    for (const [name, attribute] of Object.entries(mesh.geometry.attributes))
        if (DRAWN.has(name)) geometry.setAttribute(name, asFloats(attribute));
    geometry.applyMatrix4(mesh.matrixWorld);
    const { color, opacity, transparent, map, alphaTest } = mesh.material;
    return { geometry, color, opacity, blends: transparent, map, cutoff: alphaTest };
}

function surfacesOf(scene: THREE.Object3D): Surface[] {
    const surfaces: Surface[] = [],
        bounds = new THREE.Box3();
    scene.updateMatrixWorld(true);
    scene.traverse((object) => object instanceof THREE.Mesh && surfaces.push(surfaceOf(object)));
    for (const { geometry } of surfaces) {
        geometry.computeBoundingBox();
        bounds.union(geometry.boundingBox!);
    }
    const middle = bounds.getCenter(new THREE.Vector3()),
        sides = bounds.getSize(new THREE.Vector3()).toArray();
    const [x, y, z] = sides.map((side) => 1 / Math.max(side, 1e-4 * Math.max(...sides), 1e-30));
    for (const surface of surfaces) {
        surface.geometry.translate(-middle.x, -middle.y, -middle.z).scale(x, y, z);
        if (surface.geometry.attributes.normal) continue;
        // glTF asks for flat faces where a file has no normals.
        if (surface.geometry.index) surface.geometry = surface.geometry.toNonIndexed();
        surface.geometry.computeVertexNormals();
    }
    return surfaces;
}

export class Art {
    private readonly entries = new Map<string, Entry>();
    /** By their path, so that meshes share them. */
    private readonly pictures = new Map<string, Promise<THREE.Texture>>();

    /** @param onChange Told when the art of that name has come, or has changed. */
    constructor(private readonly onChange: (name: string) => void) {}

    /** Null until it has come, and for a name that is no glTF file. */
    get(name: string): Surface[] | null {
        if (!this.entries.has(name) && /\.gl(b|tf)$/i.test(name)) {
            this.entries.set(name, { surfaces: null, tag: null });
            this.load(name);
        }
        return this.entries.get(name)?.surfaces ?? null;
    }

    /** Asks whether each file has changed. */
    refresh(): void {
        this.pictures.clear();
        for (const name of this.entries.keys()) this.load(name);
    }

    /** Without its art, a part is drawn as what it collides as. */
    private load(name: string): void {
        this.fetch(name).catch((error: unknown) => console.warn(`cannot draw ${name}:`, error));
    }

    private async fetch(mesh: string): Promise<void> {
        const entry = this.entries.get(mesh)!;
        let response = await fetch(addressOf({ mesh }));
        if (!response.ok) {
            await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
            response = await fetch(addressOf({ mesh }));
        }
        if (!response.ok) throw new Error("the server does not have it");
        const tag = response.headers.get("ETag");
        if (tag && tag === entry.tag) return;
        const manager = new THREE.LoadingManager();
        manager.setURLModifier((uri) => (/^(data|blob):/.test(uri) ? uri : addressOf({ mesh, uri })));
        const loader = new GLTFLoader(manager).register((parser) => this.sharePictures(mesh, parser));
        const { scene } = await loader.parseAsync(await response.arrayBuffer(), "");
        Object.assign(entry, { surfaces: surfacesOf(scene), tag });
        this.onChange(mesh);
    }

    private sharePictures(mesh: string, parser: GLTFParser): GLTFLoaderPlugin {
        const loadTexture = (index: number): Promise<THREE.Texture> | null => {
            const uri: string | undefined = parser.json.images[parser.json.textures[index].source]?.uri;
            if (!uri || uri.startsWith("data:")) return null;
            const path = mesh.replace(/[^/]*$/, "") + uri;
            if (!this.pictures.has(path)) this.pictures.set(path, parser.loadTexture(index));
            return this.pictures.get(path)!;
        };
        return { name: "shared pictures", loadTexture };
    }
}
