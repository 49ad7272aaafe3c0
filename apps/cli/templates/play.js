// The game's own page. It draws the world with three.js, and sends the player's keys.
import * as THREE from "three";
import { Client } from "./tumble.js";
import { SceneBinding } from "./tumble-three.js";

const scores = document.querySelector("#scores"),
    canvas = document.querySelector("canvas");
const client = new Client(location.href, { name: new URLSearchParams(location.search).get("name") ?? "Player" });

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const camera = new THREE.PerspectiveCamera(60, 1, 0.5, 2000);
const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 3, 2);
scene.background = new THREE.Color(0xbfdcf5);
scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x556655, 1.5));
const binding = new SceneBinding(client, scene); // its option `create` swaps in models of your own

// Tumble names keys as "w", "up", "space" and "leftshift", and binds them to moves and actions itself.
const keyName = (code) => code.replace(/^(Key|Digit|Arrow)/, "").replace(/(.+)(Left|Right)$/, "$2$1");
const held = new Set();
function setKey(code, down) {
    held[down ? "add" : "delete"](code);
    client.setKey(keyName(code).toLowerCase(), down);
}
addEventListener("keydown", ({ code }) => setKey(code, true));
addEventListener("keyup", ({ code }) => setKey(code, false));
addEventListener("blur", () => held.forEach((code) => setKey(code, false)));

// A drag steers like a stick.
let dragStart = null;
canvas.addEventListener("pointerdown", (event) => (dragStart = event));
addEventListener("pointermove", ({ x, y }) => {
    if (dragStart) client.setInput({ move: [(x - dragStart.x) / 40, (y - dragStart.y) / 40] });
});
for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
        dragStart = null;
        client.setInput({});
    });
}

function showScores() {
    const lines = client.players.map((player) => `${player.name}: ${player.getAttribute("coins") ?? 0}`);
    scores.textContent = client.closeError?.message ?? (lines.join("\n") || "Joining…");
}

renderer.setAnimationLoop(() => {
    binding.update();
    const target = new THREE.Vector3().fromArray(client.character?.pose ?? [0, 0, 0]);
    camera.position.set(0, 16, 24).add(target);
    camera.lookAt(target);
    if (canvas.width !== innerWidth || canvas.height !== innerHeight) {
        renderer.setSize(innerWidth, innerHeight);
        camera.aspect = innerWidth / innerHeight;
        camera.updateProjectionMatrix();
    }
    renderer.render(scene, camera);
    showScores();
});
