"""tumble test."""
import json
from xml.etree import ElementTree

import pytest

from harness import ROOT, TUMBLE, floor
from test_network import run

REMOTES = [{"class": "RemoteEvent", "name": "Say"}, {"class": "RemoteFunction", "name": "Ask"}]


def try_tests(folder, tests, *flags, game="", objects=REMOTES, **world):
    objects = [floor(), *objects, {"class": "Script", "name": "Game", "file": "game.lua"}]
    (folder / "world.json").write_text(json.dumps({"version": 1, "objects": objects, **world}))
    for name, source in {"game.lua": game, **tests}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
    return run(TUMBLE, "test", folder, *flags)


def passes(folder, source, **more):
    done = try_tests(folder, {"a.test.lua": source}, **more)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


FAILURES = {
    "assert": ("task.wait(1)\nassert(false)", ":2", "assertion failed"),
    "waiting": ("\n\nworkspace.changed:wait()", ":3", "still waiting after 60 s"),
    "yield": ("coroutine.yield()", ":1", "still waiting"),
    "syntax": ("\nlocal = 1", ":2", "expected"),
    "loop": ("while true do end", ":1", "stopped"),
    "thread": ("task.spawn(function()\nerror('beside') end)", ":2", "beside"),
    "game": ("workspace:sendMessage('break')", "", "game.lua:1: in the game"),
    "destroyed": ("script:destroy() task.wait()", "", "destroyed"),
    "equal": ("test.equal({ 1, a = { 2 } }, { 1, a = { 2, 3 } })", ":1", "{1, a = {2, 3}}, found {1, a = {2}}"),
    "near": ("test.near(Vector3.one, Vector3.zero, 1.7)", ":1", "within 1.7"),
    "fails": ("test.fails(function() end, 'x')", ":1", "there was none"),
    "until": ("test.waitUntil(function() end, 2)", ":1", "within 2 s"),
    "timeout": ("test.setTimeout(3) task.wait(4)", ":1", "after 3 s"),
    "twice": ("test.join('A', { userId = 7 }) test.join('B', { userId = 7 })", ":1", "same userId"),
    "data": ("test.join('A', { data = { f = print } })", ":1", "data.f"),
    "large": ("test.join('A'):send(workspace:find('Say'), ('x'):rep(5000))", ":1", "4096 bytes"),
    "markup": ("print('<&\\1\\255') error('</failure>\\27[0m')", ":1", "</failure>"),
}


def test_each_way_to_fail_names_its_place_in_the_output_and_in_junit(tmp_path):
    tests = {f"{name}.test.lua": source for name, (source, _, _) in FAILURES.items()}
    game = "workspace.messaged:connect(function() error('in the game') end)"
    done = try_tests(tmp_path, {**tests, "good.test.lua": "task.wait(59)"}, "--junit", tmp_path / "out.xml", game=game)
    assert done.returncode == 1 and done.stdout.endswith(f"1 passed, {len(FAILURES)} failed\n")
    assert "\x1b" not in done.stdout
    places = [line.split()[-1] for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert places == [f"{name}.test.lua{line}" for name, (_, line, _) in sorted(FAILURES.items())]
    report = ElementTree.parse(tmp_path / "out.xml")
    cases = {case.get("name"): case.find("failure") for case in report.iter("testcase")}
    assert cases.pop("good.test.lua") is None
    for name, (_, _, words) in FAILURES.items():
        assert words in cases[f"{name}.test.lua"].text


def test_each_test_has_a_world_and_a_database_of_its_own_on_any_number_of_threads(tmp_path):
    source = 'test.equal(DataStore.new("s"):increment("k"), 1) workspace:find("Floor"):destroy() print(math.random())'
    tests = {f"{folder}{n}.test.lua": source for n in range(4) for folder in ("", "deep/er/")}
    outputs = {try_tests(tmp_path, tests, "--jobs", jobs, "--verbose").stdout for jobs in (1, 3)}
    assert len(outputs) == 1 and outputs.pop().endswith("8 passed, 0 failed\n")


def test_filters_choose_and_other_games_and_packages_are_left_out(tmp_path):
    tests = {name: "" for name in ("shop.test.lua", "a/shopper.test.lua", "boat.test.lua", "hit_test.lua")}
    tests |= {"node_modules/x.test.lua": "error()", "other/x.test.lua": "error()", "other/world.json": "{}"}
    for words, count in ((), 3), (("--filter", "shop"), 2), (("--filter", "a/*per"), 1):
        assert try_tests(tmp_path, tests, *words).stdout.endswith(f"{count} passed, 0 failed\n")
    assert try_tests(tmp_path, tests, "--filter", "nothing").returncode == 2
    assert try_tests(tmp_path, tests, game="local = 1").returncode == 2


def test_players_pass_the_gate_and_keep_their_data(tmp_path):
    game = """Players.joining:connect(function(request) if request.data.rude then request:refuse("manners") end end)
        Players.playerRemoving:connect(function(player) player.data.visits = (player.data.visits or 0) + 1 end)"""
    passes(tmp_path, """
        test.fails(function() test.join("Bob", { data = { rude = true } }) end, "Bob was refused: manners")
        local ada = test.join("Ada", { userId = 42, claims = { vip = true }, data = { home = Vector3.one } })
        test.equal({ ada.player.userId, ada.player.claims, ada.player.keepsData }, { 42, { vip = true }, true })
        ada:leave()
        test.equal({ ada.player, ada.closeReason }, { nil, "left" })
        ada = test.join("Ada")
        ada.player:kick("bye")
        task.wait()
        test.fails(function() ada:press("use") end, "not connected: bye")
        test.equal(test.join("Other", { userId = 42 }).player.data, { home = Vector3.one, visits = 2 })
        """, game=game)


def test_inputs_move_a_player_as_mechanics_says(tmp_path):
    passes(tmp_path, """
        local ada, began = test.join("Ada", { position = Vector3.new(5, 2.5, 0) }), {}
        ada.player.actionBegan:connect(function(name) began[#began + 1] = name end)
        ada:press("use") ada:press("use") ada:setAction("zoom", 0.5)
        ada:setInput({ move = Vector3.zAxis })
        task.wait(1)
        test.near(ada.player.character.velocity, Vector3.zAxis * StarterPlayer.walkSpeed, 0.01)
        test.equal({ began, ada.player:getAction("zoom") }, { { "use", "use", "zoom" }, 0.5 })
        """)


def test_a_client_has_only_what_the_server_would_send_it(tmp_path):
    passes(tmp_path, """
        local say, ask, ada, bob = workspace:find("Say"), workspace:find("Ask"), test.join("Ada"), test.join("Bob")
        local card = workspace:add("RemoteEvent", { replication = "chosen" })
        local far = workspace:add("Part", { position = Vector3.new(900, 0, 0) })
        card:showTo(ada.player)
        Players.sharedAttributes = { "score" }
        ada.player:setAttribute("score", 1) ada.player:setAttribute("secret", 2)
        say:broadcast("all", card) say:send(ada.player, "one") card:broadcast("hidden")
        task.wait()
        test.equal(ada:received(say), { { "all", card }, { "one" } })
        test.equal({ bob:received(say), bob:received(card), ada:received(say) }, { { { "all" } }, {}, {} })
        test.equal({ ada:sees(card), bob:sees(card), bob:sees(far) }, { true, false, false })
        test.equal({ bob:sees(ada.player, "score"), bob:sees(ada.player, "secret") }, { true, false })
        test.fails(function() bob:send(card) end, "cannot see")
        ask:handle(function(player, a, b) task.wait(a) if b then return player, b end ask:fail("no") end)
        task.spawn(function() test.equal({ ada:call(ask, 1, "slow") }, { ada.player, "slow" }) end)
        test.equal({ ada:call(ask, 0, "quick") }, { ada.player, "quick" })
        test.fails(function() bob:call(ask, 2) end, "no")
        """, workspace={"streamingRadius": 300})


def test_http_is_stubbed_from_the_first_tick_and_the_clock_is_set(tmp_path):
    game = 'workspace:setAttribute("motd", http.request("https://a.example/motd").body)'
    passes(tmp_path, """
        test.stubHttp("https://a.example/", { body = "hi" })
        test.stubHttp("https://a.example/slow", { status = 503, seconds = 2, headers = { ["Retry-After"] = 5 } })
        local began = game.time
        local slow = http.request("https://a.example/slow", { body = "\\0", headers = { Key = "k" } })
        test.near(game.time - began, 2, 0.05)
        test.equal({ slow.status, slow.headers }, { 503, { ["retry-after"] = "5" } })
        test.equal(workspace:getAttribute("motd"), "hi")
        test.equal(test.httpRequests()[2],
            { method = "POST", url = "https://a.example/slow", body = "\\0", headers = { key = "k" } })
        test.equal(http.request("https://a.example/slow", { timeout = 1 }).status, 0)
        assert(http.request("https://b.example/").error:find("no stub"))
        test.equal(#test.httpRequests(), 2)
        test.setClock(2e9)
        task.wait(3)
        test.near(game:now(), 2e9 + 3, 0.002)
        """, game=game)


@pytest.mark.parametrize("text", ["{", '{"version": 3, "sources": [], "mappings": "AAAA"}'])
def test_a_broken_source_map_leaves_the_lua_place(tmp_path, text):
    assert "  a.test.lua:1\n" in try_tests(tmp_path, {"a.test.lua": "error()", "a.test.lua.map": text}).stdout


def test_a_source_map_gives_the_authors_place(tmp_path):
    # The lines of the Lua come from lines 17, none and 3 of the source.
    mapping = json.dumps({"version": 3, "sources": ["../src/my a.ts"], "mappings": "AAgBA,IACA;;AAfA"})
    tests = {"out/my a.test.lua": "warn(debug.traceback())\n\nerror('x')", "out/my a.test.lua.map": mapping}
    printed = try_tests(tmp_path, tests).stdout
    assert "src/my a.ts:17: in main" in printed and "src/my a.ts:3: x" in printed and ".lua" not in printed


def test_forts_passes_its_tests_in_400_lines():
    folder = ROOT / "configs/forts"
    done = run(TUMBLE, "test", folder)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert sum(len(script.read_text().splitlines()) for script in folder.glob("*.lua")) <= 400


@pytest.mark.parametrize("user_id", ["7", "7.0", '"7"'])
def test_recorded_inputs_take_comments_and_an_id_however_it_is_written(tmp_path, user_id):
    try_tests(tmp_path, {}, game="Players.playerAdded:connect(function(player) print(player.userId) end)")
    (tmp_path / "in.jsonl").write_text(f'// Ada\n{{"tick": 1, "player": "Ada", "join": true, "userId": {user_id}}}')
    done = run(TUMBLE, "sim", tmp_path / "world.json", "--ticks", 2, "--quiet", "--inputs", tmp_path / "in.jsonl")
    assert json.loads(done.stdout.splitlines()[0])["print"] == "7"
