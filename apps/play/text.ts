// Elements, and the world's values as text. Nothing from the world is ever parsed as markup.
import { Color, Instance, type Value } from "tumble-client";

export function byId(id: string): HTMLElement {
    return document.getElementById(id)!;
}

export function element(tag: string, ...contents: (string | Node)[]): HTMLElement {
    const made = document.createElement(tag);
    made.append(...contents);
    return made;
}

/** Leaves it alone if it already shows that, so that text can be selected. */
export function fill(holder: HTMLElement, contents: HTMLElement[]): void {
    const { children } = holder;
    if (children.length !== contents.length || contents.some((made, i) => !made.isEqualNode(children[i]))) {
        holder.replaceChildren(...contents);
    }
}

/** @param own Which row is the player's own. */
export function table(rows: string[][], heads?: string[], own = -1): HTMLElement {
    const line = (tag: string, cells: string[]): HTMLElement =>
        element("tr", ...cells.map((cell) => element(tag, cell)));
    const lines = rows.map((cells) => line("td", cells));
    lines[own]?.classList.add("own");
    return element("table", ...(heads ? [line("th", heads)] : []), ...lines);
}

export function textOf(value: Value | undefined): string {
    if (value === null || value === undefined) return "";
    if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toFixed(3)));
    if (typeof value !== "object" || value instanceof Color) return String(value);
    if (value instanceof Instance) return value.path || value.name;
    if (value instanceof Uint8Array) return `${value.length} bytes`;
    if (value instanceof Float32Array && value.length > 7) return `${value.length} numbers`;
    if (value instanceof Float32Array || Array.isArray(value)) return [...value].map(textOf).join(", ");
    const pairs = value instanceof Map ? [...value] : Object.entries(value);
    return pairs.map(([key, item]) => `${textOf(key)}: ${textOf(item)}`).join(", ");
}
