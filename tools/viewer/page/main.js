// Starts the viewer with the options in the page's address.
import { byId } from "./text.js";
import { Viewer } from "./viewer.js";

addEventListener("error", ({ error, message }) => {
    Object.assign(byId("notice"), { hidden: false, textContent: error ? error.message : message });
});

const options = new URLSearchParams(location.search);
const place = (options.get("camera") || "").split(",").map(Number);

export const viewer = new Viewer(/** @type {HTMLCanvasElement} */ (byId("view")), options.get("quality"));
if (place.length >= 3 && place.every(Number.isFinite)) viewer.camera.put(place);
viewer.hud.turn("shadows", options.get("shadows") !== "0");
viewer.hud.name = options.get("play") || viewer.hud.name;
viewer.start(options.has("play"));
