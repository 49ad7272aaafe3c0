// A client's life: joining, polling, joining afresh after a loss, and leaving.
import { platform } from "#platform";
import * as C from "./abi.js";
import { Core } from "./core.js";
import { Emitter } from "./emitter.js";
import { Line } from "./line.js";
import { type Options, checkOptions, guestSecretFor, siteOf, startClient } from "./options.js";
import type { Transport } from "./pipe.js";
import { Tree, type TreeEvents } from "./tree.js";

const STATES = ["connecting", "joining", "joined", "closed"] as const;
/** From TUMBLE_CLOSE_UNUSABLE, which is -1. */
const REASONS = [
    "unusable",
    "lost",
    "version",
    "full",
    "shutdown",
    "malformed",
    "too slow",
    "no hello",
    "address limit",
    "flood",
    "kicked",
    "token",
    "replaced",
    "too large",
    "banned",
    "refused",
    "data",
    "transferred",
] as const;
const POLL_MS = 16,
    STALL_MS = 50,
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 5000;

export type State = (typeof STATES)[number];
export type CloseReason = (typeof REASONS)[number] | "left" | "unknown";

/** The server that a script has sent the player to, and what to join it with. */
export interface Destination {
    /** Its --web address. Empty if the script gave none. */
    address: string;
    token?: string;
    guestSecret?: string;
}

export class CloseError extends Error {
    override name = "CloseError";

    constructor(
        readonly reason: CloseReason,
        message: string,
        /** With the reason "transferred". */
        readonly destination?: Destination,
    ) {
        super(message);
    }
}

export interface ClientEvents extends TreeEvents {
    /** It goes back to "connecting" when the client joins afresh. Every instance is removed before the new ones come. */
    state: [state: State];
    /** A script has sent the player to this --web address, which the client now joins. */
    transferred: [address: string];
    /** For good. */
    closed: [why: CloseError];
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

function moduleAt(url: URL): Promise<WebAssembly.Module> {
    const loading = modules.get(url.href) ?? platform.loadWasm(url);
    modules.set(url.href, loading);
    loading.catch(() => modules.delete(url.href));
    return loading;
}

export class Connection extends Emitter<ClientEvents> {
    state: State = "connecting";
    /** Once it is closed. */
    closeError: CloseError | null = null;
    /** Resolves once the whole world has come, and rejects with a CloseError if the first join fails. */
    readonly ready: Promise<void>;
    /** Null until the first server has been reached. */
    protected tree: Tree | null = null;
    /** The first is null unless it serves `tree`. The second may still be dialing. */
    private line: Line | null = null;
    private newestLine: Line | null = null;
    private site: URL;
    private options: Options;
    private readonly stops: (() => void)[] = [];
    private retry?: ReturnType<typeof setTimeout>;
    private retryMs = FIRST_RETRY_MS;
    private hasJoined = false;
    private polling = false;
    private updatedAt = 0;

    constructor(address: string | URL, options: Options = {}) {
        super();
        checkOptions(options);
        this.site = siteOf(address);
        this.options = { ...options, guestSecret: guestSecretFor(platform, this.site, options) };
        this.ready = new Promise((resolve, reject) => {
            this.on("state", (state) => state === "joined" && resolve());
            this.on("closed", reject);
        });
        this.ready.catch(() => null); // a game may go by the events alone
        const timer = setInterval(() => this.pollUnlessGameDoes(), POLL_MS);
        this.stops.push(
            () => clearInterval(timer),
            platform.onUnload(() => this.close()),
        );
        void this.join();
    }

    /** Null between two pipes. */
    get transport(): Transport | null {
        return this.line?.pipe?.transport ?? null;
    }

    /**
     * Fires the events of what has come, sends the input, and moves poses on to now. Call it at the start of each frame.
     * Without frames, as in Node or a hidden tab, the client calls it by itself.
     */
    update(): void {
        this.updatedAt = performance.now();
        this.poll();
    }

    /** Leaves. The copy of the world stays readable. */
    close(): void {
        if (this.line) this.tree?.core.c.web_leave(this.tree.core.client);
        this.finish(new CloseError("left", "the client left"));
    }

    /** Rejects if the client closes first. */
    override next<Name extends keyof ClientEvents>(name: Name): Promise<ClientEvents[Name]> {
        return new Promise((resolve, reject) => {
            if (this.closeError) {
                return name === "closed" ? resolve([this.closeError] as ClientEvents[Name]) : reject(this.closeError);
            }
            const stops = [
                this.on(name, (...values) => {
                    for (const stop of stops) stop();
                    resolve(values);
                }),
                this.on("closed", reject),
            ];
        });
    }

    /** A fresh C client has taken the last one's place. */
    protected started(): void {}

    private async join(): Promise<void> {
        const { options } = this;
        try {
            const url = options.wasm
                ? new URL(options.wasm, import.meta.url)
                : new URL("./tumble.wasm", import.meta.url);
            const core = await Core.create(await moduleAt(url));
            startClient(
                core,
                platform,
                options,
                typeof options.token === "function" ? await options.token() : options.token,
            );
            if (this.state === "closed") return;
            if (core.c.tumble_state(core.client) === C.CLOSED) return this.finish(closeErrorOf(core, options));
            // A hidden tab's timers are slow, but its frames still come.
            const line = new Line(platform, core, this.site, options.transport, () => this.pollUnlessGameDoes());
            this.newestLine = line;
            await line.dial();
            if (this.closeError) return;
            const last = this.tree;
            for (const instance of [...(last?.instances.values() ?? [])].reverse()) last?.remove(instance);
            this.tree = new Tree(core, this);
            this.line = line;
            this.started();
        } catch (error) {
            this.end(new CloseError("lost", error instanceof Error ? error.message : String(error)));
        }
    }

    private pollUnlessGameDoes(): void {
        if (performance.now() - this.updatedAt > STALL_MS) this.poll();
    }

    private poll(): void {
        const { tree, line } = this;
        if (!tree || !line || this.polling) return;
        const { core } = tree,
            now = performance.now() / 1000;
        this.polling = true;
        try {
            while (this.line && core.c.tumble_poll(core.client, now, core.scratch)) {
                if (core.word(core.scratch + C.TumbleEvent.kind) === C.EVENT_STATE) this.noteState(core);
                else tree.notice();
            }
            line.tend();
        } catch (error) {
            this.finish(new CloseError("unusable", String(error)));
        } finally {
            this.polling = false;
        }
    }

    private noteState(core: Core): void {
        const state = STATES[core.c.tumble_state(core.client)];
        if (state === "closed") return this.end(closeErrorOf(core, this.options));
        if (state === "joined") Object.assign(this, { hasJoined: true, retryMs: FIRST_RETRY_MS });
        this.setState(state);
    }

    private setState(state: State): void {
        if (state === this.state) return;
        this.state = state;
        this.emit("state", state);
    }

    /** Only a loss is worth another try: whoever was sent away would be sent away again. */
    private end(why: CloseError): void {
        this.tree?.failCalls();
        if (why.destination?.address && this.options.follow !== false) return this.follow(why.destination);
        const { reconnect = true, token } = this.options,
            isLoss = why.reason === "lost" || why.reason === "too slow";
        if (!isLoss || !reconnect || !this.hasJoined || typeof token === "string" || this.closeError)
            return this.finish(why);
        this.newestLine?.close();
        this.line = null;
        // The random share keeps a whole server's players from coming back in the same moment.
        this.retry = setTimeout(() => void this.join(), this.retryMs * (0.5 + Math.random()));
        this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
        this.setState("connecting");
    }

    private follow({ address, token }: Destination): void {
        this.site = siteOf(address);
        this.options = { ...this.options, token };
        this.hasJoined = false;
        this.newestLine?.close();
        this.line = null;
        this.setState("connecting");
        this.emit("transferred", address);
        void this.join();
    }

    private finish(why: CloseError): void {
        if (this.closeError) return;
        this.tree?.failCalls();
        this.closeError = why;
        this.line = null;
        this.newestLine?.close();
        clearTimeout(this.retry);
        for (const stop of this.stops) stop();
        this.setState("closed");
        this.emit("closed", why);
    }
}

function closeErrorOf(core: Core, { guestSecret }: Options): CloseError {
    const reason = REASONS[core.c.tumble_close_reason(core.client) - C.CLOSE_UNUSABLE] ?? "unknown";
    const at = core.sized(C.TumbleDestination),
        member = (name: "web_address" | "token"): string => core.text(core.word(at + C.TumbleDestination[name]));
    const destination = core.c.tumble_destination(core.client, at)
        ? { address: member("web_address"), token: member("token") || undefined, guestSecret }
        : undefined;
    return new CloseError(reason, core.text(core.c.tumble_close_text(core.client)), destination);
}
