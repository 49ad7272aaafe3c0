"""Claims, calls and transfers in real clients, and the lobby and backend of docs/guides/matches.md."""
import json
import os
import re
import subprocess
import sys

from data_harness import TRANSFERRED, enter, play, serve_data
from harness import ROOT, TUMBLE
from operating_harness import Mock, logged, lua, serve_game
from sealed_client import backend
from test_network import WEB, run
from web_harness import node

ASK = {"class": "RemoteFunction", "name": "Ask"}
COUNTING = """Players.playerAdded:connect(function(p)
    p.data.hops = (p.data.hops or 0) + 1
    print(p.name, "hop", p.data.hops)
end)"""


def key_file(folder):
    run(TUMBLE, "token", "--new-key", folder / "key")
    return folder / "key"


def test_scripts_read_a_tokens_claims(serve, tmp_path):
    key = key_file(tmp_path)
    flags = "--token-key", key, "--server-id", "s"
    server = serve_game(
        serve,
        tmp_path,
        *flags,
        *WEB,
        lua="""Players.joining:connect(function(join)
        join:refuse(json.encode(join.claims):sub(1, 40))
    end)""",
    )
    longest = json.dumps({"team": "red" + "d" * 497})
    tokens = {
        ": []": backend()(key.read_text(), "s", 1, "Al"),
        '{"level":9007199254740993}': backend()(key.read_text(), "s", 2, "Al", claims={"level": 2**53 + 1}),
        "claims: expected an object": backend()(key.read_text(), "s", 3, "Al", claims=[1]),
        '{"team":"redd': run(TUMBLE, "token", *flags, "--user-id", 4, "--name", "n" * 64, "--claims", longest).stdout,
    }
    for words, token in tokens.items():
        assert words in run(TUMBLE, "watch", server.game, "--token", token.strip()).stderr
    token = run(TUMBLE, "token", *flags, "--user-id", 4, "--claims", longest).stdout.strip()
    node('await assert.rejects(connect(site, { token }), { reason: "refused" })', site=server.site, token=token)
    for claims in "[1]", "{", longest + " ":
        assert "--claims" in run(TUMBLE, "token", *flags, "--user-id", 4, "--claims", claims).stderr


def test_javascript_calls_functions_and_sees_players(serve, tmp_path):
    source = """local ask = workspace:find("Ask")
        ask:handle(function(player, a, b) if not a then ask:fail("no sum") end return a + b, player end)
        Players.sharedAttributes = { "kills" }
        Players.playerAdded:connect(function(p) p:setAttribute("kills", 3) p:setAttribute("secret", 1) end)"""
    site = serve_game(serve, tmp_path, *WEB, lua=source, objects=[ASK, {"class": "Team", "color": "#ff0000"}]).site
    node(
        """const client = await play(site, { name: "Al" }), ask = client.workspace.find("Ask");
        await play(site, { name: "Bo" });
        assert.deepEqual(await ask.call(2, 3), [5, client.player]);
        await assert.rejects(ask.call(), { name: "CallError", message: "no sum" });
        await until(() => client.players.length === 2);
        const other = client.players.find((player) => player !== client.player);
        assert.deepEqual([other.name, { ...other.attributes }], ["Bo", { kills: 3 }]);
        assert.equal(other.properties.team.properties.color.hex, 0xff0000);
        const pending = ask.call(1, 1);
        client.close();
        await assert.rejects(pending, { message: "the connection was closed" });""",
        site=site,
    )


def test_a_local_script_sees_its_own_player_once_and_a_call_that_kicks_is_answered(serve, tmp_path):
    local = {
        "class": "LocalScript",
        "source": "task.wait(0.5) print(#Players:getPlayers(), Players.localPlayer.team.name)",
    }
    source = """workspace:find("Ask"):handle(function(player) player:kick("bye") return "last" end)"""
    site = serve_game(serve, tmp_path, *WEB, "--guests", lua=source, objects=[ASK, {"class": "Team"}, local]).site
    node(
        """const client = await play(site), lines = [];
        client.on("output", (line) => lines.push(line));
        await until(() => lines.length);
        assert.deepEqual(lines, ["1\\tTeam"]);
        assert.deepEqual(await client.workspace.find("Ask").call(), ["last"]);""",
        site=site,
    )


def test_a_player_is_told_where_to_go_only_once_their_data_is_released(serve, tmp_path, database):
    server = serve_data(serve, tmp_path, database.location, COUNTING)
    ada = enter(server)
    lua(server, "Players:getPlayers()[1]:sendTo('127.0.0.1:9')")
    assert play(lambda: ada.goodbye, ada)[0] == TRANSFERRED
    assert database.query("SELECT holder, data FROM tumble_players") == [("0", '{"hops":1}')]


def test_native_and_javascript_clients_follow(serve, tmp_path):
    data = tmp_path / "game.db"
    match = serve_data(serve, tmp_path, data, COUNTING, *WEB)
    onward = (
        f""" Players.playerAdded:connect(function(p) p:sendTo({{ game = "{match.game}", web = "{match.site}" }}) end)"""
    )
    lobby = serve_data(serve, tmp_path, data, COUNTING + onward, *WEB)
    node(
        """const client = new Client(lobby, { name: "Js" });
        assert.deepEqual(await client.next("transferred"), [match]);
        await until(() => client.state === "joined" && client.character);
        const staying = new Client(lobby, { follow: false }), [why] = await staying.next("closed");
        assert.deepEqual([why.reason, why.destination.address], ["transferred", match]);""",
        lobby=lobby.site,
        match=match.site,
    )
    logged(match, r"Js\s+hop\s+2")
    assert run(TUMBLE, "bots", lobby.game, "--count", 1, "--seconds", 3).returncode == 0
    logged(match, r"Bot1\s+hop\s+1")


def test_the_lobby_and_backend_of_the_manual_put_players_in_a_match(serve, tmp_path):
    page = (ROOT / "docs/guides/matches.md").read_text()
    lobby_source, match_source = re.findall(r"```lua\n(.*?)```", page, re.DOTALL)[-2:]
    key, teams = key_file(tmp_path), [{"class": "Team", "name": name} for name in ("Red", "Blue")]
    flags = "--token-key", key, "--data", tmp_path / "game.db", *WEB
    match = serve_game(serve, tmp_path, *flags, "--server-id", "tumble-x7k2p", lua=match_source, objects=teams)
    ports = [
        {"name": name, "port": int(address.split(":")[1])}
        for name, address in [("game", match.game), ("web-tcp", match.site)]
    ]
    statuses = [
        {"state": "Allocated", "gameServerName": "tumble-x7k2p", "address": "127.0.0.1", "ports": ports},
        {"state": "UnAllocated"},
    ]
    (tmp_path / "account").mkdir()
    for name in "namespace", "token":
        (tmp_path / "account" / name).write_text(f"my-{name}\n")
    with Mock(lambda request: (201, [], json.dumps({"status": statuses.pop()}).encode())) as cluster:
        environment = {
            "PATH": os.defpath,
            "BACKEND_SECRET": "change me",
            "BACKEND_LISTEN": "127.0.0.1:0",
            "SERVICE_ACCOUNT": tmp_path / "account",
            "KUBERNETES_API": f"http://{cluster.host}",
        }
        with subprocess.Popen(
            [sys.executable, ROOT / "examples/backend/backend.py", key],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as service:
            try:
                host = service.stdout.readline().split()[-1]
                lobby = serve_game(
                    serve,
                    tmp_path,
                    *flags,
                    "--server-id",
                    "lobby",
                    "--http-hosts",
                    host,
                    lua=lobby_source.replace("backend:8000", host),
                )
                node(
                    """const clients = tokens.map((token) => new Client(lobby, { token }));
                    await Promise.all(clients.map((client) => client.next("transferred")));
                    await until(() => clients.every((client) => client.state === "joined" && client.player));
                    const teams = clients.map(({ player }) => player.properties.team.name);
                    assert.deepEqual(teams.sort(), ["Blue", "Red"]);""",
                    lobby=lobby.site,
                    tokens=[backend()(key.read_text(), "lobby", n, f"U{n}") for n in (1, 2)],
                )
            finally:
                service.terminate()
    request = cluster.requests[-1]
    assert request.path == "/apis/allocation.agones.dev/v1/namespaces/my-namespace/gameserverallocations"
    assert request.headers["Authorization"] == "Bearer my-token" and not statuses
    assert json.loads(request.body)["spec"]["metadata"] == {"labels": {"mode": "duel"}}
