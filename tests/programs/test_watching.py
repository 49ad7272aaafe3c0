"""Metrics, health and logs."""
import json
import signal
import subprocess
import time

from harness import joint, loose
from operating_harness import PROMTOOL, logged, lua, metric, needs_promtool, serve_game
from test_network import until

SLOW = "local function toil() for _ = 1, 4e7 do end end "


@needs_promtool
def test_promtool_finds_no_fault_in_the_metrics(serve, tmp_path):
    text = serve_game(serve, tmp_path).get("/metrics")[1]
    done = subprocess.run([PROMTOOL, "check", "metrics"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_metrics_count_bodies_and_give_scripts_their_time(serve, tmp_path):
    parts = [loose(name, [2, 2, 2], [x, 1, 0]) for name, x in [("A", 0), ("B", 2), ("C", 9)]]
    server = serve_game(serve, tmp_path, "--script-budget", "1e9", objects=[*parts, joint("Weld", "A", "B")])
    lua(server, SLOW + "toil()")
    until(lambda: metric(server, "tumble_bodies") == 2)
    scripts = metric(server, 'tumble_phase_seconds_total{phase="scripts"}')
    assert 0.02 < scripts <= metric(server, "tumble_tick_seconds_sum")


def test_a_late_tick_names_its_phase_and_script(serve, tmp_path):
    light = {"class": "Script", "name": "Light", "source": "game.stepped:connect(function() end)"}
    source = SLOW + "game.stepped:connect(function() if game.tick % 10 == 5 then toil() end end)"
    server = serve_game(serve, tmp_path, "--script-budget", "1e9", lua=source, objects=[light])
    logged(server, r"warning late tick \d*7, .* slowest phase scripts \(.*\), slowest script Game \(")


def test_health_fails_after_a_stall_and_returns(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--log-format", "json")
    until(lambda: server.status()["tick"] > 30)
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(5.1)
    server.process.send_signal(signal.SIGCONT)
    verdict, ticks = server.get("/healthz"), server.status()["tick"]
    late = json.loads(logged(server, r'\{.*"lateMs":\d{4}.*\n')[0])
    assert late["betweenMs"] + late["tickMs"] > 5000
    assert verdict == (503, "stalled\n") or ticks >= late["tick"] + 29
    until(lambda: server.get("/healthz") == (200, "ok\n"))


def test_a_json_log_keeps_what_scripts_print_as_text(serve, tmp_path):
    source = r'print("a", "\"}\n\27[2J\xff\u{2028}é") error("broken")'
    server = serve_game(serve, tmp_path, "--log-format", "json", lua=source)
    logged(server, "broken.*\n")
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert all({"time", "level", "message"} <= set(line) for line in lines)
    printed, error = [line for line in lines if line.get("script") == "Game"]
    assert printed["message"] == 'a\t"}\n\x1b[2J?\u2028é' and printed["tick"] == 0
    assert error["level"] == "error" and "traceback" in error["message"]


def test_a_text_log_keeps_tabs_and_lets_no_line_be_forged(serve, tmp_path):
    server = serve_game(serve, tmp_path, lua=r'print("a", "b\nforged\r\27[2J") print("last")')
    logged(server, "last")
    lines = [line.split(" ", 1)[1] for line in server.log.read_text().splitlines() if " Game: " in line]
    assert lines == ["info Game: a\tb", r"info Game: forged\x0d\x1b[2J", "info Game: last"]


def test_a_stalled_client_is_told_that_it_was_too_slow(serve, tmp_path):
    source = ('game.stepped:connect(function() if workspace:getAttribute("busy") then '
              'workspace:add("Folder"):setAttribute("a", ("x"):rep(1500)) end end)')
    server = serve_game(serve, tmp_path, "--max-backlog", "100000", lua=source)
    with server.client("watch", "--seconds", 60, "--last") as watcher:
        logged(server, "joined")
        watcher.send_signal(signal.SIGSTOP)
        try:
            lua(server, 'workspace:setAttribute("busy", true)')
            logged(server, "left: the client fell too far behind")
            dropped = server.status()["tick"]
            until(lambda: server.status()["tick"] > dropped + 150)  # the goodbye is given up after 2 s
        finally:
            watcher.send_signal(signal.SIGCONT)
        assert "too far behind" in watcher.communicate(timeout=60)[1]
