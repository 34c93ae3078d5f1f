import re

import pytest

from referee.records.storage.keys import Keys

KEYS = Keys(owner="o" * 22)
OPEN_TO_ALL = {"/api/health"}


def test_every_route_but_health_needs_a_key(serve):
    http = serve(keys=KEYS).http
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for params in ({}, {"key": "wrong-ü"}):
                status = http.request(method, re.sub(r"\{.*?\}", "1", path), params=params).status_code
                assert status == (200 if path in OPEN_TO_ALL else 401), path


def test_a_link_becomes_a_cookie_and_a_guest_can_only_play(serve):
    table = serve(keys=KEYS)
    http = table.http
    opened = http.get(
        "/",
        params={"key": KEYS.for_party(table.live.party_link)},
        headers={"Accept": "text/html"},
        follow_redirects=True,
    )
    assert (opened.status_code, opened.url.query) == (200, b"")
    assert http.post("/api/game", json={"game": "kiwis"}).status_code == 200
    assert http.get("/api/guest-link.svg").status_code == 403
    assert http.get("/api/guest-link.svg", headers={"Authorization": f"Bearer {KEYS.owner}"}).status_code == 200


def test_only_the_referees_own_names_and_pages_are_answered(serve):
    table = serve(names=("Table.Example",))
    for headers, status in [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "table.example"}, 200),
        ({"Origin": table.url}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "localhost.other.example"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert table.http.post("/api/game", json={"game": "kiwis"}, headers=headers).status_code == status, headers


@pytest.mark.parametrize("body", [b" " * 70_000, iter([b" " * 35_000] * 2)], ids=["declared", "chunked"])
def test_an_oversized_request_is_refused(serve, body):
    answer = serve().http.post("/api/game", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, "64 kB" in answer.json()["detail"]) == (413, True)
