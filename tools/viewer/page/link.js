// The page's side of a visit: it joins, and then trades its input for what has changed, one request at a time.

/**
 * @typedef {[number, number]} Span An offset in bytes into a frame's blob, and a count.
 * @typedef {{ key: number, parent: number, family: string, className: string, properties: Record<string, any>,
 *     attributes: [string, any][], pose?: number[], resting?: boolean,
 *     mesh?: { points: Span, corners: Span } }} Described
 * @typedef {Record<"received" | "sent" | "snapshots" | "missed" | "packets" | "roundTrip" | "buffer" | "progress" |
 *     "corrections" | "silence", number>} Stats
 * @typedef {object} Frame
 * @property {Described[]} instances
 * @property {number} waiting How many more instances have changed than this frame holds.
 * @property {Span} poses
 * @property {number[]} removed
 * @property {{ key: number, values: any[] }[]} messages
 * @property {"connecting" | "joining" | "joined" | "closed"} state
 * @property {string} why
 * @property {number} tick
 * @property {number} time
 * @property {number} workspace
 * @property {number} character
 * @property {number} clear The share of the camera's boom that nothing blocks.
 * @property {Stats} stats
 * @property {ArrayBuffer} blob
 */

/**
 * @param {string} path
 * @param {object} request
 */
async function post(path, request) {
    const options = { method: "POST", body: JSON.stringify(request), keepalive: path === "/leave" };
    const answer = await fetch(path, options).catch(() => null);
    if (!answer) throw new Error("tumble view has stopped");
    if (!answer.ok) throw new Error(await answer.text());
    return answer;
}

export class Link {
    /**
     * @param {string | null} name The player's, or null to watch.
     * @param {(frame: Frame) => void} onFrame
     * @param {(why: string) => void} onEnd
     */
    constructor(name, onFrame, onEnd) {
        this.onFrame = onFrame;
        this.onEnd = onEnd;
        this.visit = 0;
        this.server = "";
        /** It joined with a token that was given to the viewer, which sets its role and is now used up. */
        this.once = false;
        this.busy = true;
        this.ended = false;
        this.join(name).catch((error) => this.fail(error.message));
    }

    /** @param {string | null} name */
    async join(name) {
        const joined = await (await post("/join", { name: name || "Viewer", spectator: name === null })).json();
        this.visit = joined.visit;
        this.server = joined.server;
        this.once = joined.once;
        this.busy = false;
        if (this.ended) this.leave();
    }

    /**
     * Does nothing while the last answer is on its way.
     * @param {() => object} takeInput
     */
    async ask(takeInput) {
        if (this.busy || this.ended) return;
        this.busy = true;
        let bytes;
        try {
            bytes = await (await post("/frame", { visit: this.visit, ...takeInput() })).arrayBuffer();
        } catch (error) {
            this.fail(/** @type {Error} */ (error).message);
            return;
        }
        this.busy = false;
        if (this.ended) return;
        const length = new Uint32Array(bytes, 0, 1)[0];
        /** @type {Frame} */
        const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
        frame.blob = bytes.slice(4 + length);
        this.onFrame(frame);
        if (frame.state === "closed") this.fail(frame.why);
    }

    /** @param {string} why */
    fail(why) {
        if (this.ended) return;
        this.leave();
        this.onEnd(why);
    }

    leave() {
        this.ended = true;
        if (this.visit) post("/leave", { visit: this.visit }).catch(() => null);
        this.visit = 0;
    }
}
