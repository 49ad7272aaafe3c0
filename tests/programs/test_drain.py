"""From a signal to the exit."""
import signal
import threading

from operating_harness import Mock, ctl, logged, lua, serve_game, spectate
from test_network import until

STUCK = "game.closing:connect(function(cause) print('closing', cause) task.wait(1e6) end)"


def test_players_stay_for_closing_and_results_reach_the_backend(serve, tmp_path):
    turns = threading.Semaphore(0)
    with Mock(lambda _: (200 * turns.acquire(timeout=60), [], b"")) as backend:
        source = f"""
            local function post(body)
                print('posted', http.request('http://{backend.host}/', {{body = body, timeout = 60}}).ok)
            end
            game.closing:connect(function(cause) task.wait() post(cause .. #Players:getPlayers()) end)
            Players.playerRemoving:connect(function() post('left') end)"""
        server = serve_game(serve, tmp_path, "--drain", "600", "--http-hosts", backend.host, lua=source)
        with server.client("bots", "--count", 1, "--seconds", 60) as bot, spectate(server) as watcher:
            until(lambda: lua(server, "#Players:getPlayers()") == "1" and server.status()["spectators"])
            server.process.terminate()
            until(lambda: backend.requests)
            assert server.get("/readyz") == (503, "draining\n") and server.get("/healthz")[0] == 200
            assert "shutting down" in spectate(server).communicate(timeout=60)[1]
            assert server.status()["players"] == server.status()["spectators"] == 1
            turns.release()
            assert "shutting down" in watcher.communicate(timeout=60)[1]
            bot.communicate(timeout=60)
        until(lambda: len(backend.requests) == 2)
        assert server.process.poll() is None
        turns.release()
        assert server.process.wait(60) == 0
    assert [sent.body for sent in backend.requests] == [b"SIGTERM1", b"left"]
    assert server.log.read_text().count("posted\ttrue") == 2


def test_a_handler_that_never_ends_does_not_hold_the_exit_or_the_goodbye(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--drain", "0.5", lua=STUCK)
    with spectate(server) as watcher:
        until(lambda: server.status()["spectators"])
        server.process.terminate()
        assert "shutting down" in watcher.communicate(timeout=60)[1]
    assert server.process.wait(60) == 0 and "still waiting" in server.log.read_text()


def test_only_a_second_signal_ends_the_wait(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--drain", "600", lua=STUCK)
    ctl(server, "drain")
    server.process.terminate()
    lua(server, "task.wait(0.2)")
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0 and server.log.read_text().count("Game: closing\tadmin") == 1


def test_scripts_hear_of_closing_with_no_time_to_drain(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--drain", "0", lua=STUCK)
    server.process.terminate()
    assert server.process.wait(60) == 0 and logged(server, "closing\tSIGTERM")


def test_changed_files_do_not_end_the_handlers_of_closing(serve, tmp_path):
    source = "game.closing:connect(function() workspace.attributeChanged:wait() print('played out') end)"
    server = serve_game(serve, tmp_path, "--drain", "600", "--reload", lua=source)
    ctl(server, "drain")
    (tmp_path / "game.lua").write_text("-- the next release")
    done = ctl(server, "reload")
    assert done.returncode == 1 and "nothing was reloaded: the server is shutting down" in done.stderr
    lua(server, "task.wait(0.5)")
    ctl(server, "lua", "workspace:setAttribute('winner', 'Ann')")
    assert server.process.wait(60) == 0 and "played out" in server.log.read_text()
