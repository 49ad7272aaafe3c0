"""`json`, and what `http.request` and `game.closing` do without a server."""
import json
import random

import pytest

from lua_harness import Outcome, code, passes


def random_value(rng, depth=0):
    kind = rng.randrange(7 if depth < 4 else 5)
    text = "".join(rng.choice('a"\\/\0\n\x1f\x7fé\u2028😀') for _ in range(rng.randrange(6)))
    number = rng.gauss(0, 1) * 10**rng.randint(-30, 30)
    if kind < 5:
        return [rng.random() < 0.5, rng.randrange(-2**63, 2**63), number, text, None][kind]
    items = [random_value(rng, depth + 1) for _ in range(rng.randint(0, 4))]
    return items if kind == 5 else {f"{text}{n}": item for n, item in enumerate(items)}


def test_json_agrees_with_python():
    rng = random.Random(1)
    values = [random_value(rng) for _ in range(200)]
    texts = [json.dumps(value, ensure_ascii=n % 2, indent=n % 3 or None) for n, value in enumerate(values)]
    printed = passes("\n".join(f"print(json.encode(json.decode([==[{text}]==])))" for text in texts))
    assert [json.loads(line) for line in printed] == values


def test_json_has_a_form_for_what_scripts_hold():
    passes(r"""
        same(json.encode({b = V(0.1, 2, 3), a = {}, [7] = 0.1}), '{"7":0.1,"a":[],"b":[0.1,2,3]}')
        same(json.encode(nil), "null") same(json.decode("[null, 2]")[2], 2) same(json.decode('"\\ud800x"'), "\u{fffd}x")
        local loop = {} loop[1] = loop
        refused("nest at most", json.encode, loop) refused("NaN", json.encode, 0 / 0)
        refused("UTF-8", json.encode, "\xff") refused("cannot hold a", json.encode, workspace)
        refused("a key", json.encode, {[true] = 1}) refused("at most", json.decode, ("["):rep(1e5))
        for _, text in ipairs({"", "[1,]", "{'a':1}", '{"a" 1}', "01", "1.", "-", "1e999", '"\\x"', '"a', '"\\u12"',
                               "nul", "[1 2]", '"\n"', '"\\', "{,}", ("1"):rep(500)}) do
            refused("not JSON", json.decode, text)
        end""")


def test_a_decoded_table_keeps_its_shape_when_it_is_changed():
    passes("""
        local data = json.decode('{"slots":["gun",null,"bow"],"pet":null,"ban":null,"seen":{"a":1},"owed":[]}')
        same(getmetatable(data), nil) same(data.pet, nil)
        data.slots[4], data.pet, data.seen.a, data.owed[9000] = "axe", "cat", nil, 5
        same(json.encode(data),
            '{"owed":{"9000":5},"pet":"cat","seen":{},"slots":["gun",null,"bow","axe"],"ban":null}')""")


def test_a_list_with_a_stand_in_for_null_can_be_edited():
    passes("""
        local null = {}
        local list = json.decode("[1,null,3,null]", null)
        same(#list, 4) same(list[2], null)
        table.insert(list, 5) table.remove(list, 1)
        same(json.encode(list, null), "[null,3,null,5]")
        refused("both as a number and as a string", json.encode, {1, a = 2, ["1"] = 3})""")


@pytest.mark.parametrize("work", ["json.encode(big)", "json.decode(text)"])
def test_json_pays_for_its_work(work):
    source = f"local big = {{}} for i = 1, 20 do big = {{big, big}} end local text = (' '):rep(1e6) .. 1 {work}"
    assert "budget" in Outcome([code("S", source)], flags=["--script-budget", "900000"]).errors


def test_a_wrong_request_is_an_error_and_sim_makes_none():
    passes(r"""
        local function wrong(words, options) refused(words, http.request, "http://127.0.0.1/", options) end
        wrong("no option", {header = {}}) wrong("json.encode", {body = {}}) wrong("method", {method = "CONNECT"})
        wrong("has none", {method = "GET", body = ""}) wrong("timeout", {timeout = 61})
        wrong("at most", {body = ("x"):rep(2 ^ 20 + 1)}) wrong("sets HOST", {headers = {HOST = "x"}})
        wrong("one short line", {headers = {A = "b\r\nHost: x"}}) wrong("no name", {headers = {["A: b\r\nHost"] = "x"}})
        wrong("no name", {headers = {"A: b"}}) wrong("together", {headers = {A = ("x"):rep(5000), B = ("x"):rep(5000)}})
        local response = http.request("http://127.0.0.1/")
        same(response.ok, false) same(response.status, 0) same(response.error, "tumble sim makes no requests")""")


def test_waiting_requests_are_bounded_and_give_their_places_back():
    passes("""
        for round = 1, 3 do
            local turned_away = 0
            for _ = 1, 1030 do
                task.cancel(task.spawn(function()
                    assert(http.request("http://127.0.0.1/").error:find("too many")) turned_away = turned_away + 1
                end))
            end
            same(turned_away, 6) task.wait()
        end""")


def test_shutdown_fires_closing():
    assert Outcome([code("S", "game.closing:connect(print) game:shutdown()")]).printed == ["game:shutdown()"]
