import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import NodeSocket from "ws";
import type { Platform } from "./pipe.js";

export const platform: Platform = {
    loadWasm: async (url) => WebAssembly.compile(new Uint8Array(await readFile(url))),
    WebSocket: NodeSocket as unknown as typeof WebSocket,
    randomBytes,
    remember: (_, fresh) => fresh,
    // Without a goodbye the server would keep the Player for a client that is to come back.
    onUnload(handler) {
        if (!handlers.size) process.on("exit", leaveAll);
        handlers.add(handler);
        return () => void (handlers.delete(handler) && !handlers.size && process.off("exit", leaveAll));
    },
};

const handlers = new Set<() => void>();

function leaveAll(): void {
    for (const handler of handlers) handler();
}
