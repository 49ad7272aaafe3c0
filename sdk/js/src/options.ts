// What a game says when it joins, and how that reaches the C client.
import * as C from "./abi.js";
import type { Core } from "./core.js";
import type { Platform, Transport } from "./pipe.js";

export interface Options {
    /** 1 to 64 bytes. "Player" unless given. */
    name?: string;
    spectator?: boolean;
    /** For a server with a key. A token is good for one join, so only a function lets the client join again. */
    token?: string | (() => string | Promise<string>);
    /** For a server with --guests: the same secret gives the same `userId`. A browser keeps one for each server. */
    guestSecret?: string;
    /** Which of the secrets that a browser keeps for this server, so that two tabs can be two guests. */
    profile?: string;
    /** Whether the own character, what the player owns and shared modules answer inputs at once. True unless given. */
    predict?: boolean;
    /** Whether to join afresh when a lost connection cannot be resumed. True unless given. */
    reconnect?: boolean;
    /** Whether to join the server that a script sends the player to. True unless given. */
    follow?: boolean;
    /** Only this one. */
    transport?: Transport;
    /** Seconds for which to try to resume. 100 unless given, which is how long a server waits. */
    timeout?: number;
    /** Where tumble.wasm is, if not beside this module. */
    wasm?: string | URL;
}

const KEY_BYTES = 16;

/** HOST:PORT, or a URL of http, https, ws or wss. A path names the folder that a proxy serves the game under. */
export function siteOf(address: string | URL): URL {
    if (!address) throw new TypeError("expected a server's --web address");
    const text = String(address).replace(/^ws(s?:)/, "http$1"),
        site = new URL(text.includes("://") ? text : `http://${text}`);
    if (!/^https?:$/.test(site.protocol)) throw new TypeError(`${address} is not a server's --web address`);
    return new URL(/(\/|\.html)$/.test(site.pathname) ? "." : `${site.pathname}/`, site);
}

export function checkOptions({ transport, guestSecret }: Options): void {
    if (transport && !["websocket", "webrtc"].includes(transport)) {
        throw new TypeError(`the transport is "webrtc" or "websocket", not "${transport}"`);
    }
    if (transport === "webrtc" && !("RTCPeerConnection" in globalThis)) throw new TypeError("there is no WebRTC here");
    if (guestSecret === "") throw new TypeError("a guestSecret has 22 to 128 bytes");
}

/** A secret that went to one server must not name the guest on another, so each has its own. */
export function guestSecretFor(platform: Platform, site: URL, { guestSecret, profile = "" }: Options): string {
    const fresh = Array.from(platform.randomBytes(KEY_BYTES), (byte) => byte.toString(16).padStart(2, "0")).join("");
    return guestSecret ?? platform.remember(`tumble guest ${site.href} ${profile}`, fresh);
}

/** A token's second byte is its role. One that is no base64url is left for the server to refuse. */
function isForSpectator(token: string): boolean {
    return /^AQ[E-H]/.test(token);
}

export function startClient(core: Core, platform: Platform, options: Options, token: string | undefined): void {
    const spectator = token ? isForSpectator(token) : Boolean(options.spectator),
        O = C.TumbleOptions;
    core.scoped(() => {
        const at = core.sized(O);
        core.setWord(at + O.role, spectator ? C.SPECTATOR : C.PLAYER);
        core.setWord(at + O.timeout_ms, 1000 * (options.timeout ?? 100));
        if (options.name !== undefined) core.setWord(at + O.name, core.put(options.name));
        if (token) core.setWord(at + O.token, core.put(token));
        if (options.guestSecret && !spectator) core.setWord(at + O.guest_secret, core.put(options.guestSecret));
        core.client = core.c.web_connect(at, core.put(platform.randomBytes(KEY_BYTES)));
    });
    if (!spectator && options.predict !== false) core.c.tumble_predict(core.client);
}
