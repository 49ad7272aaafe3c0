"""Players' data, DataStores, bans and hooks as scripts meet them, in `tumble sim`."""
import json

import pytest

from harness import Run, floor, part
from lua_harness import code, passes
from player_harness import do, join


def game(source, ticks, *inputs, objects=(), status=0):
    return Run([floor(), *objects, code("Game", source)], ticks, inputs, status=status, every=ticks)


def visits(*handlers):
    """One for each join in turn, with the player as `p`."""
    listed = ", ".join(f"function(p) {body} end" for body in handlers)
    return f"local all, n = {{ {listed} }}, 0 Players.playerAdded:connect(function(p) n = n + 1 all[n](p) end)"


def refusals(run):
    return [(line["refused"], line["reason"]) for line in run.lines if "refused" in line]


AGAIN = join(), do(20, leave=True), join(tick=30)
SAMPLE = r"""{ math.maxinteger, math.mininteger, 1.0, 0.1, -0.0, 1e300, true, false, "", "é\"\n", "\0\255",
    V(1, 0.1, 3e38), CFrame.new(1, 2, 3) * CFrame.angles(1, 2, 3), Color3.fromRGB(1, 2, 3),
    {}, { 1, { 2 } }, { [1] = 1, [3] = 3 },
    { ["$map"] = 1 }, { ["1"] = "text", [1] = "number", [true] = 0.5, [1.5] = false, ["\255"] = 1 } }"""
EQUAL = """local function equal(a, b)
        same(math.type(a), math.type(b))
        if type(a) ~= "table" then same(a, b) return same(tostring(a), tostring(b)) end
        for key, value in pairs(a) do equal(value, b[key]) end
        for key in pairs(b) do assert(a[key] ~= nil) end
    end """


def test_every_kind_of_value_comes_back_exactly():
    source = EQUAL + visits(f"p.data.all = {SAMPLE}", f"equal(p.data, {{ all = {SAMPLE} }}) print('same')")
    assert game(source, 40, *AGAIN).printed() == ["same"]


def test_random_tables_come_back_exactly():
    passes(
        EQUAL
        + """local function any(depth)
            local kind = math.random(depth < 4 and 8 or 5)
            if kind == 1 then return math.random(math.mininteger, math.maxinteger) end
            if kind == 2 then return (math.random() - 0.5) * 10.0 ^ math.random(-300, 300) end
            if kind == 3 then return string.char(math.random(0, 255), math.random(32, 40)) end
            if kind == 4 then return math.random(3) end
            if kind == 5 then return math.random(2) == 1 end
            local made = {}
            for i = 1, math.random(0, 5) do made[kind == 6 and i or any(9)] = any(depth + 1) end
            return made
        end
        local store = DataStore.new("any")
        for i = 1, 300 do local value = any(0) store:set(i, value) equal(value, store:get(i)) end""",
        610,
    )


@pytest.mark.parametrize(
    "value, words",
    [
        ("print", "data.bag[2].x: a function cannot be stored"),
        ("workspace", "data.bag[2].x: an instance cannot be stored"),
        ("0 / 0", "data.bag[2].x: NaN and infinity"),
        ("p.data", "cannot hold themselves"),
        ("('x'):rep(1 << 20)", "data.bag[2].x: the data grows beyond 1048576 bytes"),
        ("{ [{}] = 1 }", "data.bag[2].x[table]: a table cannot be a key"),
    ],
)
def test_what_cannot_be_stored_is_named_and_the_last_good_data_stays(value, words):
    source = visits(
        f"""p.data.coins = 5 p:saveData()
        p.data.coins, p.data.bag = 6, {{ 1, {{ x = {value} }} }}
        refused("{words}", p.saveData, p)""",
        "print(p.data.coins, p.data.bag)",
    )
    run = game(source, 40, *AGAIN, status=1)
    assert run.printed() == ["5\tnil"] and "the data of P (1) was not saved" in run.errors and words in run.errors


def test_data_is_there_before_player_added_and_what_player_removing_writes_is_kept():
    source = visits("p.data = { n = 1 }", "print(p.data.n, p.data.left, p.keepsData)")
    source += " Players.playerRemoving:connect(function(p) p.data.left = true end)"
    assert game(source, 40, *AGAIN).printed() == ["1\ttrue\ttrue"]


def test_a_trade_that_cannot_be_saved_saves_neither_side_then_or_later():
    source = """Players.playerAdded:connect(function(p) print(p.name, p.data.coins)
        p.data.coins = p.data.coins or 10 end)
        task.wait(0.1) local a, b = table.unpack(Players:getPlayers())
        same(a:saveData(b), true)
        a.data.coins, a.data.junk, b.data.coins = 0, print, 20
        refused("data.junk", a.saveData, a, b) a.data.junk = nil"""
    run = game(source, 40, join(), join(player="Q"), *AGAIN[1:], do(20, "Q", leave=True), join(player="Q", tick=30))
    assert run.printed()[2:] == ["P\t10", "Q\t10"]
    assert refusals(run) == [(name, "a trade could not be saved") for name in "PQ"]


def test_a_data_store_gets_sets_counts_and_removes():
    passes(
        """local store = DataStore.new("things")
        same(store:get("a"), nil) store:set("a", { b = 1 }) same(store:get("a").b, 1)
        same(DataStore.new("others"):get("a"), nil)
        same(store:increment(7), 1) same(store:increment("7", 1 << 60), (1 << 60) + 1)
        same(store:increment("f", 0.5), 0.5)
        refused("beyond 64 bits", store.increment, store, 7, math.maxinteger)
        refused("no number", store.increment, store, "a")
        refused("value.f: a function", store.set, store, "a", { f = print })
        refused("1 to 200 bytes", store.get, store, "") refused("1 to 200 bytes", store.get, store, "\\255")
        refused("cannot wait", store.update, store, "a", function() task.wait() end)
        same(store:update("a", function() end), nil)
        same(store:remove("a").b, 1) same(store:remove("a"), nil) same(store:get(7), (1 << 60) + 1)""",
        30,
    )


def test_a_thousand_updates_of_one_entry_lose_nothing_and_take_few_rounds():
    passes(
        """local store, calls, seen = DataStore.new("s"), 0, {}
        for _ = 1, 1000 do
            task.spawn(function()
                seen[store:update("n", function(n) calls = calls + 1 return (n or 0) + 1 end)] = true
            end)
        end
        task.wait(0.3) same(store:get("n"), 1000) same(#seen, 1000) assert(calls <= 3000, calls)""",
        30,
    )


def test_only_the_calling_thread_waits_and_a_cancelled_one_still_writes():
    assert (
        passes(
            """local store = DataStore.new("s")
        local thread = task.spawn(function() store:set("a", 1) print("never") end)
        print("goes on") task.cancel(thread)
        local early = coroutine.create(store.get) coroutine.resume(early, store, "a")
        print(select(2, coroutine.resume(early)):match("resumed while"), store:get("a"))"""
        )
        == ["goes on", "resumed while\t1"]
    )


def test_a_ban_drops_refuses_and_ends():
    source = """Players.playerAdded:connect(function(p) print(game.tick + 1) end)
        task.wait(0.1) Players:ban(1, { seconds = 2, reason = "speeding" })
        task.wait(3) Players:ban(1) same(Players:unban(1), true) same(Players:unban(1), false)"""
    run = game(source, 260, *AGAIN, do(40, leave=True), join(tick=140), do(150, leave=True), join(tick=250))
    assert run.printed() == ["1", "140", "250"]
    assert refusals(run) == [("P", "you are banned for 2 more seconds: speeding")] * 2


@pytest.mark.parametrize(
    "hook, reason",
    [
        ("task.wait(0.1) join:refuse(join.claims.team .. join.userId .. join.name)", "red9P"),
        ("error('bug')", "the game could not tell whether to let you in"),
        ("task.wait(99)", "the game could not tell whether to let you in"),
        ("task.wait(0.1)", None),
    ],
)
def test_a_hook_decides_and_one_that_fails_admits_nobody(hook, reason):
    source = f"Players.joining:connect(function(join) {hook} end) Players.joining:connect(function() end) "
    source += visits("print(p.claims.team, p.userId)")
    run = game(source, 930, {**join(tick=2), "userId": 9, "claims": {"team": "red"}}, status=int("bug" in hook))
    assert (refusals(run), run.printed()) == (([("P", reason)], []) if reason else ([], ["red\t9"]))


def test_players_fill_the_teams_evenly_and_appear_on_their_spawns():
    objects = [{"class": "Team", "name": name} for name in ("Red", "Blue")]
    objects += [{"class": "Team", "name": "Judges", "autoAssign": False}]
    objects += [
        {**part("Pad", [8, 1, 8], [x, 0.5, 0]), "class": "SpawnLocation", **team}
        for x, team in [(-50, {"team": "Red"}), (50, {"team": "Blue"}), (0, {})]
    ]
    source = """Players.playerAdded:connect(function(p) if p.name == "D" then p.team = workspace:find("Judges") end end)
        task.wait() print(#Players:getTeams(), #workspace:find("Red"):getPlayers())"""
    run = game(source, 5, *(join(None, name) for name in "ABCD"), objects=objects)
    assert [round(run.last(name, "characters")["position"][0], -1) for name in "ABCD"] == [-50, 50, -50, 0]
    assert run.printed() == ["3\t2"]


def test_the_clock_of_a_simulation_goes_with_its_ticks():
    assert passes("print(game:now()) task.wait(1) print(game:now())", 70, flags=["--now", "1000"]) == [
        "1000.0",
        "1001.0",
    ]


def test_inputs_send_remote_events():
    shop = code(
        "Shop", 'workspace:find("Buy").received:connect(function(p, ...) print(p.userId, json.encode({ ... })) end)'
    )
    inputs = [{**join(), "userId": 42}, do(3, send="Buy", values=["gun", {"count": 2}])]
    run = Run([{"class": "RemoteEvent", "name": "Buy"}, shop], 5, inputs)
    assert run.printed() == ["42\t" + json.dumps(["gun", {"count": 2}], separators=",:")]


@pytest.mark.parametrize("tick", [1, 2])
def test_a_hook_decides_on_a_join_in_the_very_first_tick_too(tick):
    source = """Players.joining:connect(function(r) if r.name == "B" then r:refuse("no") end end)
        Players.playerAdded:connect(function(p) print(p.name) end)"""
    run = game(source, 10, *({"tick": tick, "player": name, "join": True} for name in "AB"))
    assert run.printed() == ["A"] and refusals(run) == [("B", "no")]


def test_a_hook_that_was_stopped_as_a_runaway_lets_nobody_in():
    source = """Players.joining:connect(function(r) while true do end end)"""
    run = game(
        source, 20, *({"tick": tick, "player": name, "join": True} for tick, name in ((3, "A"), (9, "B"))), status=1
    )
    assert [name for name, _ in refusals(run)] == ["A", "B"] and "all joins are refused" in run.errors


def test_a_whole_float_is_the_same_key_as_its_integer():
    passes('local days = DataStore.new("days") days:set(86400.0 * 3 // 86400, "x") same(days:get("3"), "x")', 20)
