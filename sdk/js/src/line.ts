// Keeps a C client supplied with a pipe: WebRTC if that gets through, and a new one whenever the last breaks or falls
// silent. The C client resumes through each, so nothing reliable is lost.
import * as C from "./abi.js";
import type { Core } from "./core.js";
import type { Pipe, Platform, Transport } from "./pipe.js";
import { type Ticket, openWebRtc, withSite } from "./webrtc.js";
import { openWebSocket } from "./websocket.js";

const HEAD_START_MS = 1500; // of WebRTC. If it opens later than the WebSocket, it still takes over.
const DIAL_MS = 8000,
    PAUSE_MS = 500,
    SILENT_MS = 3000;

export class Line {
    pipe: Pipe | null = null;
    private dialing: AbortController | null = null;
    private dialedAt = 0;
    private closed = false;

    constructor(
        private readonly platform: Platform,
        private readonly core: Core,
        private readonly site: URL,
        private readonly only: Transport | undefined,
        private readonly onFrame: () => void,
    ) {}

    /** Resolves once a pipe is open. */
    async dial(): Promise<void> {
        this.dialing?.abort();
        const dialing = (this.dialing = new AbortController()),
            { signal } = dialing;
        const timer = setTimeout(() => dialing.abort(), DIAL_MS);
        signal.addEventListener("abort", () => clearTimeout(timer));
        this.dialedAt = Infinity;
        try {
            await this.open(signal);
        } finally {
            this.dialedAt = performance.now();
        }
    }

    /** Call it after each poll. */
    tend(): void {
        const waited = performance.now() - this.dialedAt;
        const silent = 1000 * this.core.c.tumble_stat(this.core.client, C.STAT_SILENCE) > SILENT_MS;
        // A failure needs no answer here: the C client ends the connection once its time is up.
        if (!this.closed && (this.pipe ? silent && waited > SILENT_MS : waited > PAUSE_MS))
            this.dial().catch(() => null);
    }

    close(): void {
        this.closed = true;
        this.dialing?.abort();
        this.drop();
    }

    private async open(signal: AbortSignal): Promise<void> {
        if (this.only === "webrtc") return this.take(await openWebRtc(await this.askTicket(signal), signal));
        let hasRtc = false;
        if (!this.only && "RTCPeerConnection" in globalThis) {
            const ticket = await this.askTicket(signal);
            const rtc = ticket.candidates.length ? openWebRtc(ticket, signal) : Promise.reject();
            const taken = rtc.then(
                (pipe) => ((hasRtc = true), this.take(pipe)),
                () => null,
            );
            await Promise.race([taken, new Promise((resolve) => setTimeout(resolve, HEAD_START_MS))]);
        }
        if (hasRtc || this.closed) return;
        const socket = await openWebSocket(this.platform, this.site, signal);
        if (hasRtc) socket.close();
        else this.take(socket);
    }

    private async askTicket(signal: AbortSignal): Promise<Ticket> {
        const answer = await fetch(new URL("rtc", this.site), { signal }).catch(() => {
            throw new Error(`cannot reach ${this.site.href}`);
        });
        if (!answer.ok) throw new Error(`the server refused: ${(await answer.text()).slice(0, 200)}`);
        return withSite(await answer.json(), this.site);
    }

    private take(pipe: Pipe): void {
        const { core } = this;
        if (this.closed) return pipe.close();
        this.lose();
        this.pipe = pipe;
        core.outlet = { send: pipe.send, close: () => this.drop() };
        pipe.onlost = () => this.lose();
        pipe.onframe = (frame) => {
            core.scoped(() => core.c.web_receive(core.client, core.put(frame), frame.length));
            this.onFrame();
        };
        core.c.web_open(core.client, Number(pipe.transport === "websocket"));
    }

    private lose(): void {
        this.drop();
        this.core.c.web_lose(this.core.client);
    }

    private drop(): void {
        const { pipe } = this;
        if (!pipe) return;
        pipe.onframe = pipe.onlost = undefined;
        this.pipe = this.core.outlet = null;
        pipe.close();
    }
}
