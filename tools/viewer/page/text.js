// Elements, and the world's values as text. Nothing from the world is ever parsed as markup.

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {...(string | Node)} contents
 */
export function element(tag, ...contents) {
    const made = document.createElement(tag);
    made.append(...contents);
    return made;
}

/**
 * Leaves it alone if it already shows that, so that text can be selected.
 * @param {HTMLElement} holder
 * @param {HTMLElement[]} contents
 */
export function fill(holder, contents) {
    const { children } = holder;
    if (children.length !== contents.length || contents.some((made, i) => !made.isEqualNode(children[i]))) {
        holder.replaceChildren(...contents);
    }
}

/**
 * @param {string[][]} rows
 * @param {string[]} [heads]
 */
export function table(rows, heads) {
    const line = (/** @type {string} */ tag, /** @type {string[]} */ cells) =>
        element("tr", ...cells.map((cell) => element(tag, cell)));
    return element("table", ...(heads ? [line("th", heads)] : []), ...rows.map((cells) => line("td", cells)));
}

/**
 * @param {import("./world.js").World} world
 * @param {any} value As values.c writes it.
 * @returns {string}
 */
export function textOf(world, value) {
    if (value === null || value === undefined) return "";
    if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toFixed(3)));
    if (typeof value !== "object") return String(value);
    if (value instanceof Float32Array) return `${value.length} numbers`;
    if (Array.isArray(value)) return value.map((item) => textOf(world, item)).join(", ");
    if (value.pairs) {
        /** @type {any[]} */
        const pairs = value.pairs;
        return pairs.map((item, i) => (i % 2 ? ": " : i ? ", " : "") + textOf(world, item)).join("");
    }
    if (value.color >= 0) return `#${value.color.toString(16).padStart(6, "0")}`;
    const named = world.follow(value);
    return named ? world.path(named) : "";
}
