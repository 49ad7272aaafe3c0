// The pipe that gets through wherever the page did.
import type { Pipe, Platform } from "./pipe.js";

export function openWebSocket({ WebSocket }: Platform, site: URL, signal: AbortSignal): Promise<Pipe> {
    const url = new URL("play", site).href.replace(/^http/, "ws"),
        socket = new WebSocket(url);
    const pipe: Pipe = { transport: "websocket", send: (_, frame) => socket.send(frame), close: () => socket.close() };
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => pipe.onframe?.(new Uint8Array(data));
    return new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => socket.readyState === socket.CONNECTING && socket.close());
        socket.onopen = () => resolve(pipe);
        // Only Node says why.
        socket.onerror = (event) =>
            reject(new Error(`cannot reach ${url}${"message" in event ? `: ${event.message}` : ""}`));
        socket.onclose = () => pipe.onlost?.();
    });
}
