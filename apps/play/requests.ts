// Boxes to type in and menus to choose from, which a game offers through the attributes of its remotes.
import type { Instance, Value } from "tumble-client";
import { showNews } from "./panels.js";
import { byId, element, textOf } from "./text.js";
import type { World } from "./world.js";

const MOST_REMOTES = 4,
    MOST_CHOICES = 12,
    MOST_LETTERS = 200;

/** A RemoteFunction's answer, or the reason that it failed, is shown as news. */
function ask(remote: Instance, text: string): void {
    if (!remote.isA("RemoteFunction")) return void remote.send(text);
    remote.call(text).then(
        (values: Value[]) => values.length && showNews(remote, ...values),
        (error: Error) => showNews(remote, error.message),
    );
}

function prompt(remote: Instance, label: string): HTMLElement {
    const box = document.createElement("input");
    Object.assign(box, { type: "text", placeholder: label, ariaLabel: label, maxLength: MOST_LETTERS });
    Object.assign(box, { autocomplete: "off", enterKeyHint: "send" });
    box.addEventListener("keydown", ({ code }) => code === "Escape" && box.blur());
    const form = element("form", box);
    form.addEventListener("submit", (event) => {
        event.preventDefault();
        if (box.value.trim()) ask(remote, box.value);
        box.value = "";
        box.blur();
    });
    return form;
}

function choicesOf(remote: Instance): { name: string; text: string }[] {
    return [...remote.children]
        .slice(0, MOST_CHOICES)
        .map(({ name, attributes }) => ({
            name,
            text: [name, ...Object.entries(attributes).map(([key, value]) => `${key} ${textOf(value)}`)].join(" · "),
        }));
}

function menu(remote: Instance, label: string): HTMLElement {
    const buttons = choicesOf(remote).map(({ name, text }) => {
        const button = element("button", text);
        button.addEventListener("click", () => ask(remote, name));
        return button;
    });
    return element("details", element("summary", label), ...buttons);
}

export class Requests {
    /** Each keeps its element, with what is typed in it or whether it is open, while it looks the same. */
    private shown = new Map<Instance, { looks: string; made: HTMLElement }>();

    /** Without a world there are none. */
    show(world: World | null): void {
        const next: typeof this.shown = new Map();
        for (const remote of world?.attributed ?? []) {
            const { prompt: typed, menu: listed } = remote.attributes,
                label = typed ?? listed;
            if (typeof label !== "string" || !remote.className.startsWith("Remote") || next.size === MOST_REMOTES)
                continue;
            const looks = JSON.stringify([label, !typed && choicesOf(remote)]),
                old = this.shown.get(remote);
            next.set(remote, old?.looks === looks ? old : { looks, made: (typed ? prompt : menu)(remote, label) });
        }
        for (const [remote, { made }] of this.shown) if (next.get(remote)?.made !== made) made.remove();
        for (const { made } of next.values()) if (!made.isConnected) byId("requests").append(made);
        this.shown = next;
    }

    /** T, as in many games. */
    focus(): void {
        const box = byId("requests").querySelector("input");
        setTimeout(() => box?.focus()); // after the key, which would else be typed
    }
}
