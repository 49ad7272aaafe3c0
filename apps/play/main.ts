// Starts the viewer with the options in the page's address.
import type { Transport } from "tumble-client";
import { watchCosts } from "./costs.js";
import { Stage } from "./stage.js";
import { byId } from "./text.js";
import { Viewer } from "./viewer.js";

addEventListener("error", ({ error, message }) => {
    Object.assign(byId("notice"), { hidden: false, textContent: error ? error.message : message });
});

const options = new URLSearchParams(location.search);
// What follows the # reaches no server's or proxy's log.
const secrets = new URLSearchParams(location.hash.slice(1));
const token = secrets.get("token") ?? undefined,
    guestSecret = secrets.get("guest") || undefined,
    costsKey = secrets.get("costs");
const place = (options.get("camera") ?? "").split(",").map(Number);
const transport = (["webrtc", "websocket"] as Transport[]).find((name) => name === options.get("transport"));
if (token || guestSecret || costsKey) history.replaceState(null, "", location.pathname + location.search);

export const viewer = new Viewer(new Stage(byId("view") as HTMLCanvasElement, options.get("quality")), {
    token,
    guestSecret,
    transport,
    profile: options.get("profile") ?? undefined,
});
if (place.length >= 3 && place.every(Number.isFinite)) viewer.camera.put(place);
viewer.hud.turn("shadows", options.get("shadows") !== "0");
if (options.get("play")) viewer.hud.name = options.get("play")!;
viewer.start(options.has("play"));
if (costsKey) void watchCosts(costsKey);
