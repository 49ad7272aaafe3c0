// What the game says through attributes and remote events, and the chosen part's properties.
import type { Instance, Named, Value } from "tumble-client";
import { byId, element, fill, table, textOf } from "./text.js";
import type { World } from "./world.js";

const MOST_ROWS = 10,
    MOST_COLUMNS = 4,
    MOST_BOARDS = 4,
    MOST_NEWS = 4,
    NEWS_MS = 5000;
const USER_SUFFIX = /#-?\d+$/; // of an attribute's name, which says whose row it is

function playersBoard(world: World): HTMLElement[] {
    const { player: mine, players: all } = world.client;
    const players = mine ? [mine, ...all.filter((player) => player !== mine)] : all;
    if (!players.length) return [];
    const listed = players
        .slice(0, MOST_ROWS)
        .map(({ name, attributes, properties: { character, team } }) => ({
            name,
            attributes: { ...(team && { team: team.name }), ...character?.attributes, ...attributes },
        }));
    const names = new Set(listed.flatMap(({ attributes }) => Object.keys(attributes)));
    const columns = [...names]
        .filter((name) => name !== "color")
        .sort()
        .slice(0, MOST_COLUMNS);
    const rows = listed.map(({ name, attributes }) => [name, ...columns.map((column) => textOf(attributes[column]))]);
    return [element("section", table(rows, [`Players (${players.length})`, ...columns], mine ? 0 : -1))];
}

/** Numbers come first, the least at the top. The rest goes by name. */
function attributesBoard(holder: Instance, own: Instance | null): HTMLElement {
    const rank = (value: Value): number => (typeof value === "number" ? value : Number.MAX_VALUE);
    const entries = Object.entries(holder.attributes)
        .sort(([a, x], [b, y]) => rank(x) - rank(y) || a.localeCompare(b, "en", { numeric: true }))
        .slice(0, MOST_ROWS);
    const rows = entries.map(([name, value]) => [name.replace(USER_SUFFIX, ""), textOf(value)]);
    const ownRow = entries.findIndex(([name]) => own && name.endsWith(`#${own.properties.userId}`));
    return element("section", table(rows, [holder.name, ""], ownRow));
}

/** Without a world there are none. */
export function showBoards(world: World | null): void {
    const own = world?.client.character ?? null;
    const holders = [...(world?.attributed ?? [])].filter(
        (holder) =>
            holder === world?.workspace || (holder.parent === world?.workspace && holder.className === "Folder"),
    );
    fill(byId("boards"), [
        ...(world ? playersBoard(world) : []),
        ...holders.slice(0, MOST_BOARDS).map((holder) => attributesBoard(holder, own)),
    ]);
}

/** The RemoteEvents that a key sends. */
export function keyedRemotes(world: World): Instance[] {
    return [...world.attributed].filter(
        (each) => each.isA("RemoteEvent") && typeof each.getAttribute("key") === "string",
    );
}

/** One string is shown as it is, and anything else after its RemoteEvent's name. */
export function showNews(remote: Instance, ...values: Value[]): void {
    const news = byId("news"),
        plain = values.length === 1 && typeof values[0] === "string";
    const line = element("p", (plain ? "" : `${textOf(remote)} `) + textOf(values));
    news.append(line);
    setTimeout(() => line.remove(), NEWS_MS);
    if (news.children.length > MOST_NEWS) news.children[0].remove();
}

export function showInspector(chosen: Instance | null): void {
    byId("inspector").hidden = !chosen;
    if (!chosen) return fill(byId("inspected"), []);
    const { className, pose, resting, properties, attributes } = chosen;
    const rows = (named: Named): string[][] => Object.entries(named).map(([name, value]) => [name, textOf(value)]);
    fill(byId("inspected"), [
        element("h2", chosen.path),
        table(
            rows({ class: className, position: pose.slice(0, 3), orientation: pose.slice(3), resting, ...properties }),
        ),
        ...(Object.keys(attributes).length ? [table(rows(attributes), ["attributes", ""])] : []),
    ]);
}
