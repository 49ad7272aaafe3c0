// Sorts what is in the client's workspace into the kinds that the page draws.
import type { Client, Instance } from "tumble-client";

export class World {
    /** Parts and Terrains. */
    readonly solids = new Set<Instance>();
    readonly characters = new Set<Instance>();
    readonly constraints = new Set<Instance>();
    readonly attributed = new Set<Instance>();
    workspace: Instance | null = null;

    constructor(readonly client: Client) {
        const sort = (instance: Instance): void => this.sort(instance);
        client.on("entered", sort);
        client.on("left", sort);
        client.on("attribute", sort);
    }

    /** In the world's units. */
    get stud(): number {
        return this.workspace?.properties.units === "meters" ? 0.28 : 1;
    }

    get flat(): boolean {
        return this.workspace?.properties.dimensions === 2;
    }

    private sort(instance: Instance): void {
        const keep = (set: Set<Instance>, belongs: () => boolean): unknown =>
            instance.inWorkspace && belongs() ? set.add(instance) : set.delete(instance);
        if (instance.className === "Workspace") this.workspace = instance;
        // By their bases, so that the classes of later servers are drawn too.
        keep(this.solids, () => instance.isA("Part") || instance.isA("Terrain"));
        keep(this.characters, () => instance.isA("Character"));
        keep(this.constraints, () => instance.isA("Constraint"));
        keep(this.attributed, () => Object.keys(instance.attributes).length > 0);
    }
}
