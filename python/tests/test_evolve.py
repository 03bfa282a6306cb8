"""A search's folder, and Claude's part in it."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import warpsweep as ws
from common import assert_same

SEARCH = {"population": 8, "rows_each": 4, "min_trades": 2}
OFFER = "param n = 9 in [5, 90] step 1\nbuy when rsi(low, n) < 41\nsell when rsi(low, n) > 57"


def test_a_resumed_search_ends_as_an_unbroken_one_but_with_no_fresh_holdout(market, tmp_path):
    ws.evolve(market, generations=1, out=tmp_path, **SEARCH)
    with pytest.raises(ws.InputError, match="pass resume=True"):
        ws.evolve(market, generations=3, out=tmp_path, **SEARCH)
    with pytest.raises(ws.InputError, match="is of another search"):
        ws.evolve(market, generations=3, out=tmp_path, resume=True, seed=1, **SEARCH)
    with pytest.warns(ws.InputWarning, match="has had its holdout"):
        found = ws.evolve(market, generations=3, out=tmp_path, resume=True, **SEARCH)
    unbroken = ws.evolve(market, generations=3, **SEARCH)
    assert "no fresh test" in found.verdict.headline
    holdout = {**unbroken.holdout, "shown_after": 1}
    assert_same(found, replace(unbroken, holdout=holdout, verdict=found.verdict))
    assert json.loads((tmp_path / "result.json").read_text())["holdout"] == found.holdout
    assert ws.run(tmp_path / "best.dsl", market).params == found.best["params"]


@pytest.mark.parametrize("status", [200, 401])
def test_claude_is_asked_until_a_lasting_fault(market, monkeypatch, recwarn, status):
    asked = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            reply = {
                "content": [{"type": "text", "text": f"```\n{OFFER}\n```"}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 7, "output_tokens": 5},
            }
            fault = {"type": "error", "error": {"type": "authentication_error", "message": "no"}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply if status == 200 else fault).encode())

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        service = {"claude": True, "claude_every": 1, "base_url": url, "model": "a-model"}
        found = ws.evolve(market, generations=3, claude_calls=2, **service, **SEARCH)
        server.shutdown()
    assert [request["model"] for request in asked] == ["a-model"] * (2 if status == 200 else 1)
    assert found.claude["output_tokens"] == (10 if status == 200 else 0)
    assert len(recwarn) == (status != 200) and len(found.generations) == 3
