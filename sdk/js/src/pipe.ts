// A pipe is one WebSocket or one WebRTC connection. It carries whole frames, and may break at any time.
import type { Outlet } from "./core.js";

export type Transport = "webrtc" | "websocket";

export interface Pipe extends Outlet {
    transport: Transport;
    onframe?: (frame: Uint8Array) => void;
    onlost?: () => void;
}

/** What differs between a browser and Node. */
export interface Platform {
    loadWasm(url: URL): Promise<WebAssembly.Module>;
    WebSocket: typeof WebSocket;
    randomBytes(count: number): Uint8Array;
    /** What is kept under this name. If nothing is, `fresh` is kept from now on where that can be done. */
    remember(name: string, fresh: string): string;
    /** Returns a function that takes the handler away again. */
    onUnload(handler: () => void): () => void;
}
