// An operator's view of where the server's time and bytes go. The key comes from `tumble ctl top`.
import { byId, element, fill, table } from "./text.js";

const POLL_MS = 1000;
const TIMES = { phases: "Phase", scripts: "Script", handlers: "Handler", islands: "Island" };
const BYTES = { classes: "Class", properties: "Property", attributes: "Attribute", remotes: "Remote" };

interface Row {
    name: string;
    ms: number;
    worstMs: number;
    bytesPerSecond: number;
}

function tables(answer: Record<string, Row[]>, titles: object, heads: string[], cells: (row: Row) => number[]) {
    return Object.entries(titles)
        .filter(([kind]) => answer[kind].length)
        .map(([kind, title]) =>
            table(
                answer[kind].map((row) => [row.name, ...cells(row).map((figure) => figure.toFixed(2))]),
                [title, ...heads],
            ),
        );
}

async function describeCosts(key: string): Promise<HTMLElement[]> {
    const response = await fetch("costs", { headers: { Authorization: `Bearer ${key}` } }).catch(() => null);
    if (!response) return [element("p", "The server does not answer.")];
    if (!response.ok) return [element("p", "The key is not this server's. Each start makes a new one.")];
    const answer = await response.json();
    if (!answer.ticks) return [element("p", "Measuring…")];
    return [
        ...tables(answer, TIMES, ["ms a tick", "worst"], (row) => [row.ms, row.worstMs]),
        ...tables(answer, BYTES, ["kB/s"], (row) => [row.bytesPerSecond / 1000]),
    ];
}

/** The server measures only while it is asked, so a hidden page does not ask. */
export async function watchCosts(key: string): Promise<void> {
    byId("costs").hidden = false;
    if (!document.hidden) fill(byId("costs"), await describeCosts(key));
    setTimeout(() => watchCosts(key), POLL_MS);
}
