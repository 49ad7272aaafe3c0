"""`tumble view` as a bridge, and tools/run, without a browser."""
import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess

import pytest

from harness import BUILD, ROOT, TUMBLE
from operating_harness import serve_game
from test_network import LOOPBACK, run
from web_harness import fetch, node, viewing


def test_a_page_plays_through_it_and_hears_why_it_was_kicked(serve, tmp_path):
    source = 'workspace:find("Bye").received:connect(function(player) player:kick("so long") end)'
    server = serve_game(serve, tmp_path, lua=source, objects=[{"class": "RemoteEvent", "name": "Bye"}])
    with viewing(server.game) as site:
        assert fetch(site, "/tumble-page.js")[0] == 200 and fetch(site, "/", Host="rebound.example")[0] == 403
        node("""const client = await play(site);
            client.setInput({ move: [1, 0] });
            await until(() => client.character.poseAt()[0] > 5);
            client.workspace.find("Bye").send();
            assert.match((await client.next("closed"))[0].message, /so long/);""", site=site)


def test_one_who_comes_to_play_a_served_replay_gets_all_of_its_world(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--record", tmp_path / "match.rec")
    assert run(TUMBLE, "watch", server.game, "--seconds", 2).returncode == 0
    server.process.terminate()
    server.process.wait(60)
    words = [TUMBLE, "replay", tmp_path / "match.rec", "--listen", "127.0.0.1:0", "--speed", "0.25"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as replay:
        try:
            with viewing(re.search(r"udp://([\d.:]+)", replay.stderr.readline())[1]) as site:
                assert node('console.log((await connect(site)).workspace.find("Floor").name)', site=site) == ["Floor"]
        finally:
            replay.kill()


def test_a_key_lets_each_page_in(serve, tmp_path):
    key = tmp_path / "key"
    run(TUMBLE, "token", "--new-key", key)
    game = serve_game(serve, tmp_path, "--token-key", key).game
    with viewing(game) as site:
        node('await assert.rejects(connect(site), { reason: "token" })', site=site)
    with viewing(game, "--token-key", key) as site:
        node("""const [first] = await Promise.all(["Ada", "Bo"].map((name) => play(site, { name })));
            await until(() => first.workspace.find("Bo"));""", site=site)
    token = run(TUMBLE, "token", "--token-key", key, "--server-id", game, "--user-id", 7, "--name", "Cy").stdout.strip()
    with viewing(game, "--token", token) as site:
        assert node("console.log((await play(site)).character.name)", site=site) == ["Cy"]


@pytest.mark.parametrize("listen, said", [("0.0.0.0:0", "only on loopback"), ("127.0.0.1:{}", "already in use")])
def test_it_says_why_it_cannot_start(listen, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run(TUMBLE, "view", f"127.0.0.1:{port}", "--listen", listen.format(port))
    assert done.returncode == 2 and said in done.stderr


def test_run_is_one_process_that_serves_the_sample_game_and_its_page(tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    shutil.copy(ROOT / "tools/run", tools)
    (tools / "common.sh").write_text(f"ROOT='{ROOT}' BUILD='{BUILD}'\nbuild_all() {{ :; }}\n")
    words = [tools / "run", *LOOPBACK, "--drain", "1"]
    daemon = subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        site = next(found[1] for line in daemon.stderr if (found := re.search(r"play at http://([\d.:]+)/", line)))
        node('assert.ok((await connect(site, { spectator: true })).workspace.find("Leaderboard"))', site=site)
        daemon.send_signal(signal.SIGINT)
        assert "shutting down" in daemon.communicate(timeout=60)[1] and daemon.returncode == 0
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(daemon.pid, signal.SIGKILL)
