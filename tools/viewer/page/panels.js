// What the game says through attributes and remote events, and the chosen part's properties.
import { byId, element, fill, table, textOf } from "./text.js";

/**
 * @typedef {import("./world.js").World} World
 * @typedef {import("./world.js").Instance} Instance
 */

const MOST_ROWS = 10, MOST_COLUMNS = 4, MOST_BOARDS = 4, MOST_NEWS = 4, NEWS_MS = 5000;

/**
 * @param {World} world
 * @param {Instance | undefined} own
 */
function playersBoard(world, own) {
    const others = [...world.all.characters].filter((character) => character.properties.userId && character !== own);
    const players = own ? [own, ...others] : others, listed = players.slice(0, MOST_ROWS);
    if (!players.length) return [];
    const names = new Set(listed.flatMap(({ attributes }) => [...attributes.keys()]));
    const columns = [...names].filter((name) => name !== "color").sort().slice(0, MOST_COLUMNS);
    const rows = listed.map(({ properties, attributes }) =>
        [properties.name, ...columns.map((name) => textOf(world, attributes.get(name)))]);
    return [element("section", table(rows, [`Players (${players.length})`, ...columns]))];
}

/**
 * Numbers come first, the least at the top, and are ranked. The rest goes by name.
 * @param {World} world
 * @param {Instance} holder
 */
function attributesBoard(world, { properties, attributes }) {
    const rank = (/** @type {any} */ value) => (typeof value === "number" ? value : Number.MAX_VALUE);
    const entries = [...attributes].sort(([a, x], [b, y]) =>
        rank(x) - rank(y) || a.localeCompare(b, "en", { numeric: true }));
    const rows = entries.slice(0, MOST_ROWS).map(([name, value]) => [name, textOf(world, value)]);
    return element("section", table(rows, [properties.name, ""]));
}

/**
 * @param {World} world
 * @param {Instance | undefined} own
 */
export function showBoards(world, own) {
    const holders = [...world.all.attributed].filter(({ key, parent, className }) =>
        key === world.workspace || (parent === world.workspace && className === "Folder"));
    fill(byId("boards"),
        [...playersBoard(world, own),
            ...holders.slice(0, MOST_BOARDS).map((holder) => attributesBoard(world, holder))]);
}

/**
 * The RemoteEvents that a key sends.
 * @param {World} world
 */
export function keyedRemotes(world) {
    return [...world.all.attributed].filter(({ className, attributes }) =>
        className === "RemoteEvent" && typeof attributes.get("key") === "string");
}

/**
 * One string is shown as it is, and anything else after its RemoteEvent's name.
 * @param {World} world
 * @param {{ key: number, values: any[] }[]} messages
 */
export function showNews(world, messages) {
    const news = byId("news");
    for (const message of messages.slice(-MOST_NEWS)) {
        const plain = message.values.length === 1 && typeof message.values[0] === "string";
        const line = element("p", (plain ? "" : `${textOf(world, message)} `) + textOf(world, message.values));
        news.append(line);
        setTimeout(() => line.remove(), NEWS_MS);
    }
    while (news.children.length > MOST_NEWS) news.children[0].remove();
}

/**
 * @param {World} world
 * @param {Instance | null} chosen
 */
export function showInspector(world, chosen) {
    byId("inspector").hidden = !chosen;
    if (!chosen) return;
    const { className, pose, resting, properties, attributes } = chosen;
    const rows = (/** @type {[string, any][]} */ entries) =>
        entries.map(([name, value]) => [name, textOf(world, value)]);
    const moving =
        rows([["position", [...pose.slice(0, 3)]], ["orientation", [...pose.slice(3)]], ["resting", resting]]);
    fill(byId("inspector"), [
        element("h2", world.path(chosen)),
        table([["class", className], ...moving, ...rows(Object.entries(properties))]),
        ...(attributes.size ? [table(rows([...attributes]), ["attributes", ""])] : []),
    ]);
}
