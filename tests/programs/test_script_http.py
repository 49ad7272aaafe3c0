"""Scripts' requests, against HTTP servers that the tests start on loopback."""
import json
import ssl
import threading

import pytest

from harness import TUMBLE, TUMBLED
from operating_harness import Mock, ctl, logged, lua, metric, serve_game
from test_network import run, until


def request(server, url, options="{}"):
    return json.loads(lua(server, f"json.encode(http.request([==[{url}]==], {options}))"))


def test_a_request_reaches_a_listed_host_and_its_response_the_script(serve, tmp_path):
    with Mock(lambda _: (201, [("X-Rank", 1), ("x-rank", 2)], b"a\0b")) as backend, Mock() as proxy:
        (tmp_path / "c.json").write_text(json.dumps({"httpHosts": ["localhost", backend.host]}))
        server = serve_game(serve, tmp_path, tmp_path / "c.json", http_proxy=f"http://{proxy.host}", no_proxy="")
        options = "{body = 'x\\0y', headers = {['Content-Type'] = 'a/b', Score = 7}}"
        response = request(server, f"http://{backend.host}/match?id=1", options)
        assert (response["ok"], response["status"], response["body"]) == (True, 201, "a\0b")
        assert response["headers"]["x-rank"] == "1, 2" and "error" not in response
        sent = backend.requests[0]
        assert (sent.command, sent.path, sent.body) == ("POST", "/match?id=1", b"x\0y")
        assert sent.headers.get_all("Content-Type") == ["a/b"] and sent.headers["Score"] == "7"
        for method in "GET", "HEAD", "PUT", "PATCH", "DELETE":
            assert request(server, f"HTTP://{backend.host}", f"{{method = '{method}'}}")["ok"]
            assert backend.requests[-1].command == method
        assert metric(server, 'tumble_script_http_requests_total{outcome="answered"}') == 6 and not proxy.connections


def test_a_header_may_be_empty(serve, tmp_path):
    with Mock(lambda _: (200, [("X-Empty", "")], b"")) as backend:
        server = serve_game(serve, tmp_path, "--http-hosts", backend.host)
        options = "{body = 'x', headers = {A = '', B = '  ', Accept = '', ['Content-Type'] = '', Z = ';'}}"
        assert request(server, f"http://{backend.host}/", options)["headers"]["x-empty"] == ""
        sent = backend.requests[0].headers
        assert [sent.get_all(name) for name in ("A", "B", "Accept", "Content-Type", "Z")] == [[""]] * 4 + [[";"]]


def test_https_needs_a_trusted_certificate_for_that_host(serve, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-keyout", key,
        "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1")
    context, backend = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Mock()
    context.load_cert_chain(certificate, key)
    backend.socket = context.wrap_socket(backend.socket, server_side=True)
    alias = f"localhost:{backend.server_port}"
    with backend:
        wary, trusting = (serve_game(serve, tmp_path, "--http-hosts", f"{backend.host},{alias}", SSL_CERT_FILE=path)
                          for path in ("", str(certificate)))
        assert "certificate" in request(wary, f"https://{backend.host}/")["error"]
        assert "certificate" in request(trusting, f"https://{alias}/")["error"] and not backend.requests
        assert request(trusting, f"https://{backend.host}/")["body"] == "fine"


def test_a_recording_replays_responses_an_operators_lua_and_closing(serve, tmp_path):
    with Mock(lambda _: (200, [("Height", 30)], b"4\0")) as backend:
        server = serve_game(serve, tmp_path, "--http-hosts", backend.host, "--record", tmp_path / "match")
        lua(server, f"""game.closing:connect(function(cause)
            local response = http.request('http://{backend.host}/')
            local position = Vector3.new(#response.body, tonumber(response.headers.height), 0)
            print(cause, workspace:add('Part', {{anchored = false, position = position}}).position) end)""")
        assert ctl(server, "drain").returncode == 0 and server.process.wait(60) == 0
    done = run(TUMBLE, "replay", tmp_path / "match")
    assert done.returncode == 0 and r"admin\t2, 30, 0" in done.stdout


def test_no_host_is_listed_by_default(serve, tmp_path):
    with Mock() as backend:
        server = serve_game(serve, tmp_path)
        assert "--http-hosts" in request(server, f"http://{backend.host}/")["error"] and not backend.connections
        logged(server, "HTTP request was refused")


def test_neither_a_url_nor_a_redirect_leaves_the_list(serve, tmp_path):
    (tmp_path / "secret").write_text("secret")
    with Mock() as other, Mock(lambda _: (302, [("Location", f"http://{other.host}/")], b"")) as backend:
        server = serve_game(serve, tmp_path, "--http-hosts", f"{backend.host}, 127.0.0.1")
        good, bad, port = backend.host, other.host, other.server_port
        for url in [
            f"http://{bad}/", f"http://{good}@{bad}/", f"http://{bad}#@{good}/", f"http://{bad}?@{good}/",
            f"http://{bad}\\@{good}/", f"http://{good}\\@{bad}/", f"http://{good} @{bad}/", f"http://{good}\t@{bad}/",
            f"http://{good}:{port}/", f"http://{bad}/{good}", f"http:/{bad}/", f"http:///{bad}/", f"//{bad}/", bad,
            f"http://127.0.0.1%3a{port}/", f"http://localhost:{port}/", f"http://2130706433:{port}/",
            f"http://127.0.0.1:{65536 + backend.server_port}/", f"http://[::ffff:127.0.0.1]:{port}/",
            f"http://{good}/ HTTP/1.1\r\nHost: {bad}\r\n", f"gopher://{good}/", f"file://{tmp_path}/secret", "",
        ]:
            response = request(server, url)
            assert response["status"] == 0 and ("URL" in response["error"] or "--http-hosts" in response["error"]), url
        assert not backend.connections
        response = request(server, f"http://{good}/")
        assert (response["ok"], response["status"], response["headers"]["location"]) == (False, 302, f"http://{bad}/")
        assert not other.connections


def test_a_slow_large_or_absent_backend_is_a_failure_and_ticks_go_on(serve, tmp_path):
    release = threading.Event()

    def respond(sent):
        if sent.path == "/slow":
            release.wait(60)
        return 200, [("X", "x" * 4000)] * 10 * (sent.path == "/headers"), b"x" * (2**20 + (sent.path == "/large"))

    absent = Mock()
    with Mock(respond) as backend, absent.socket:
        server = serve_game(serve, tmp_path, "--http-hosts", f"{backend.host},{absent.host}")
        assert lua(server, f"#http.request('http://{backend.host}/').body") == str(2**20)
        for path in "large", "headers":
            assert request(server, f"http://{backend.host}/{path}")["error"] == "the response is too large"
        assert "connect" in request(server, f"http://{absent.host}/")["error"]
        assert "timed out" in request(server, f"http://{backend.host}/slow", "{timeout = 0.1}")["error"]
        lua(server, f"""done = 0 for _ = 1, 40 do task.spawn(function()
            if http.request('http://{backend.host}/slow', {{timeout = 60}}).ok then done = done + 1 end end) end""")
        before = backend.connections
        until(lambda: len(backend.requests) >= 3 + 16)
        assert "behind other" in request(server, f"http://{backend.host}/", "{timeout = 0.1}")["error"]
        assert lua(server, "task.wait(0.1) return done") == "0" and backend.connections <= before + 16
        release.set()
        until(lambda: lua(server, "done") == "40")


def test_a_script_that_runs_away_sends_nothing(serve, tmp_path):
    with Mock() as backend:
        source = f"task.spawn(http.request, 'http://{backend.host}/runaway') while true do end"
        server = serve_game(serve, tmp_path, "--http-hosts", backend.host, lua=source)
        assert request(server, f"http://{backend.host}/later")["ok"]
        assert [sent.path for sent in backend.requests] == ["/later"]


@pytest.mark.parametrize("hosts", ["*", "*.example.com", "https://example.com", "a/b", "a:99999", "a:0", "me@a"])
def test_a_wrong_list_is_refused(hosts):
    done = run(TUMBLED, "--http-hosts", hosts)
    assert done.returncode == 2 and "--http-hosts: expected HOST or HOST:PORT" in done.stderr
