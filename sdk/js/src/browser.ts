import type { Platform } from "./pipe.js";

export const platform: Platform = {
    // Not compileStreaming, which fails wherever a game's host does not know the type of a .wasm file.
    async loadWasm(url) {
        const answer = await fetch(url);
        if (!answer.ok) throw new Error(`cannot load ${url.href}: ${answer.status}`);
        return WebAssembly.compile(await answer.arrayBuffer());
    },
    WebSocket: globalThis.WebSocket,
    randomBytes: (count) => crypto.getRandomValues(new Uint8Array(count)),
    remember(name, fresh) {
        try {
            localStorage.setItem(name, localStorage.getItem(name) ?? fresh);
            return localStorage.getItem(name) ?? fresh;
        } catch {
            return fresh; // the user forbids storage, or this is a worker
        }
    },
    onUnload(handler) {
        addEventListener("pagehide", handler);
        return () => removeEventListener("pagehide", handler);
    },
};
