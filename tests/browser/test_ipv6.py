"""Native clients over IPv6. This suite's own network is what lets a server listen to every interface."""
import json

import pytest

from browser_harness import ADDRESS
from harness import TUMBLE
from operating_harness import serve_game
from test_network import run


@pytest.mark.skipif(not ADDRESS, reason="needs a network namespace; see isolate.sh")
def test_a_server_on_every_interface_takes_tokens_for_its_addresses_of_both_families(serve, tmp_path):
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    server = serve_game(serve, tmp_path, "--listen", "[::]:0", "--token-key", tmp_path / "key")
    for host in "[::1]", ADDRESS:
        done = run(TUMBLE, "bots", server.game.replace("[::]", host), "--token-key", tmp_path / "key", "--count", 3,
                   "--seconds", 3, "--json")
        assert json.loads(done.stdout)["joined"] == 3, done.stderr
