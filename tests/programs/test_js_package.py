"""sdk/js under Node, against a real server."""
import gzip
import json
import re
import subprocess

from harness import ROOT, TUMBLE, loose, part
from install_harness import plain_build_only
from operating_harness import serve_game
from test_network import WEB, run
from web_harness import PACKAGE, node

ECHO = {"class": "RemoteEvent", "name": "Echo"}
ECHOING = """local echo = workspace:find("Echo")
    echo.received:connect(function(player, ...) echo:send(player, ...) end)"""
# Stands between a client and its server, so that a test can cut the line.
PROXY = """const net = await import("node:net"), sockets = [];
let target = site, isDown = false;
const proxy = net.createServer((near) => {
    if (isDown) return near.destroy();
    const far = net.connect(Number(target.split(":")[1]), "127.0.0.1");
    for (const [from, to] of [[near, far], [far, near]]) {
        sockets.push(from.on("error", () => to.destroy()));
        from.pipe(to);
    }
}).listen(0, "127.0.0.1");
await new Promise((done) => proxy.on("listening", done));
const through = `127.0.0.1:${proxy.address().port}`, cut = () => sockets.splice(0).forEach((each) => each.destroy());
"""


def test_the_sample_worlds_have_the_native_hash_under_webassembly():
    worlds = [ROOT / "configs/demo.json", ROOT / "configs/course/course.json"]
    worlds += sorted(ROOT.glob("configs/examples/*.json"))
    native = [
        json.loads(run(TUMBLE, "sim", world, "--ticks", 200, "--quiet").stdout.splitlines()[-1])["summary"]["hash"]
        for world in worlds]
    # Emscripten 3.1 would try to fetch its file if it found that function.
    done = run("node", "--no-experimental-fetch", ROOT / "build/wasm/tests/wasm/hash.cjs", 200, *worlds)
    assert len(worlds) > 10 and re.findall(r"^[0-9a-f]{16}$", done.stdout, re.MULTILINE) == native, done.stderr


def test_instances_are_objects_and_values_come_back_as_they_went(serve, tmp_path):
    crate = loose("Crate", [2, 4, 6], [20, 2, 0], color="#ff8000", attributes={"coins": 3, "__proto__": "text"})
    site = serve_game(serve, tmp_path, *WEB, lua=ECHOING, objects=[ECHO, crate]).site
    node("""const client = await play(site, { name: "Åse" }), crate = client.workspace.find("Crate");
        assert.equal(client.character.name, "Åse");
        assert.ok(crate === client.workspace.find("Crate") && crate.parent === client.workspace && crate.isA("Part"));
        assert.deepEqual([...crate.properties.size, crate.properties.color.hex], [2, 4, 6, 0xff8000]);
        assert.deepEqual(Object.entries(crate.attributes).sort(), [["__proto__", "text"], ["coins", 3]]);
        const { instances, floats } = client.poses();
        assert.ok(Math.abs(floats[7 * instances.indexOf(crate)] - 20) < 0.01);
        assert.equal(client.raycast([30, 2, 0], [-20, 0, 0]).instance, crate);

        const echo = client.workspace.find("Echo");
        const values = [true, null, -7, 0.1, 2n ** 62n + 1n, "a\\0ü", Uint8Array.of(255), Float32Array.of(1, 2, 3),
            new Color(0x123456), crate, [1, [2]], { far: { near: 1 } }, new Map([[5, "five"]])];
        assert.ok(echo.send(...values));
        assert.deepEqual(await echo.next("message"), values);
        const loop = [];
        loop.push(loop);
        assert.throws(() => echo.send(loop), RangeError);
        assert.throws(() => crate.send(), TypeError);""", site=site)


def test_mistakes_are_thrown_and_not_dropped(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB, lua=ECHOING, objects=[ECHO]).site
    node("""const client = await play(site), echo = client.workspace.find("Echo");
        for (const value of [NaN, Infinity, "x".repeat(5000), { turn: new Float32Array(4) }, new Float32Array(5)]) {
            assert.throws(() => echo.send(value), RangeError);
        }
        assert.throws(() => echo.send(sleep), TypeError);
        assert.throws(() => client.setInput({ move: [0, 0, -1] }), TypeError);
        for (const options of [{ transport: "udp" }, { transport: "webrtc" }, { guestSecret: "" }]) {
            await assert.rejects(connect(site, options), TypeError);
        }
        const message = client.next("message"), closed = client.next("closed");
        client.close();
        await assert.rejects(message, { reason: "left" });
        assert.equal((await closed)[0].reason, "left");
        assert.equal(echo.send(1), false);""", site=site)


def test_the_own_character_answers_before_the_server_does(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB, objects=[part("Wall", [2, 20, 40], [21, 10, 0])]).site
    node("""const client = await play(site);
        client.impair({ latency: 0.25 });
        await until(() => client.own?.predicted && client.own.grounded && client.stats.roundTrip > 0.4);
        client.setInput({ move: [1, 0] });
        await until(() => client.own.pose[0] > 1);
        assert.ok(client.character.poseAt()[0] < client.own.pose[0] - 0.5);
        await until(() => client.character.poseAt()[0] > 18.9);
        assert.ok(Math.abs(client.own.pose[0] - 19) < 0.1);""", site=site)


def test_a_cut_line_loses_neither_the_player_nor_a_message(serve, tmp_path):
    server = serve_game(serve, tmp_path, *WEB, "--timeout", "1", lua=ECHOING, objects=[ECHO])
    node(PROXY + """const client = await play(through), { character } = client, heard = [];
        const echo = client.workspace.find("Echo");
        echo.on("message", (n) => heard.push(n));
        client.on("state", assert.fail);
        for (let n = 0; n < 40; n++) {
            assert.ok(echo.send(n));
            isDown = n >= 10 && n < 30;
            if (n % 10 === 0) cut();
            await sleep(80);
        }
        await until(() => heard.length >= 40);
        assert.deepEqual(heard, [...Array(40).keys()]);
        assert.equal(client.character, character);
        process.removeAllListeners("exit");""", site=server.site)


def test_it_joins_afresh_as_the_same_guest_when_the_server_has_forgotten_it(serve, tmp_path):
    first, second = (serve_game(serve, tmp_path, *WEB, "--guests", "--drain", "0").site for _ in range(2))
    node(PROXY + """const client = await play(through), { character } = client, { userId } = character.properties;
        target = second;
        cut();
        await until(() => client.character && client.character !== character);
        assert.ok(character.destroyed);
        assert.equal(client.character.properties.userId, userId);""", site=first, second=second)


def test_a_token_gives_the_name_and_the_id_once(serve, tmp_path):
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    key = ["--token-key", tmp_path / "key", "--server-id", "eu-1"]
    token = run(TUMBLE, "token", *key, "--user-id", 42, "--name", "Al").stdout.strip()
    node("""const { character } = await play(site, { name: "Bo", token: async () => token });
        assert.deepEqual([character.name, character.properties.userId], ["Al", 42]);
        await assert.rejects(connect(site, { token }), { reason: "token", message: /used/ });
        await assert.rejects(connect(site), { reason: "token" });""",
         site=serve_game(serve, tmp_path, *WEB, *key).site, token=token)


@plain_build_only
def test_the_packed_package_is_small_and_typed_and_works_in_an_empty_project(serve, tmp_path):
    sizes = [len(gzip.compress((PACKAGE / "dist" / name).read_bytes())) for name in ("tumble.js", "tumble.wasm")]
    assert sum(sizes) <= 500_000
    project = tmp_path / "project"
    project.mkdir()

    def shell(command):
        done = subprocess.run(command, shell=True, cwd=project, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # Its dependencies are packed from the checkout's copies, so that no registry is needed.
    shell(f"npm pack --ignore-scripts '{PACKAGE}' '{ROOT}/node_modules/ws' '{ROOT}/node_modules/three'")
    shell("echo {} >package.json && npm install --offline --no-audit --ignore-scripts ./*.tgz")
    (project / "node_modules/@types").symlink_to(ROOT / "node_modules/@types")
    (project / "game.mts").write_text("""import * as THREE from "three";
        import { connect } from "tumble-client";
        import { SceneBinding } from "tumble-client/three";
        const client = await connect(process.argv[2], { spectator: true }), scene = new THREE.Scene();
        new SceneBinding(client, scene).update();
        console.log(scene.getObjectByName("Floor")?.position.y);
        // @ts-expect-error There is no such event.
        client.on("snapshto", () => null);
        client.close();""")
    shell(f"'{ROOT}/node_modules/.bin/tsc' --strict --module node16 --target es2022 --types node game.mts")
    assert shell(f"node game.mjs {serve_game(serve, tmp_path, *WEB).site}") == "-1\n"
