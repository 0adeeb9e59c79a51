"""Who is let in, and what is served."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from ulmus._apps.page.desk import Desk
from ulmus._apps.page.routes import MOST_ACTION_BYTES, make_app
from ulmus._apps.page.server import serving


@pytest.fixture
def client(serve, tables):
    tables.flowers(30)
    return serve("flowers.csv", "kind")


def test_it_listens_on_loopback_with_a_new_token_each_time():
    desk = Desk(file="a.csv", target="y", n_rows=1)
    with serving(desk) as one, serving(desk) as other:
        one, other = urlsplit(one), urlsplit(other)
        assert one.hostname == "127.0.0.1"
        assert one.path != other.path
        assert len(one.path) > 20
        with pytest.raises(ValueError, match=f"port {one.port} is in use"), serving(desk, one.port):
            pass


def test_nothing_is_served_or_changed_without_the_token(client):
    token = urlsplit(client.address).path.strip("/")
    answer = {"action": "answer", "row": 0, "label": "x", "revision": client.state()["revision"]}
    for start in ("", "/wrong", f"/{token[:-1]}", f"/{token}x", "/%C3%A9"):
        for path in ("/", "/state", "/main.js", "/view/rows?words=F"):
            assert client.send(start + path).status == 403
        assert client.send(f"{start}/act", json.dumps(answer)).status == 403
    assert client.state()["nAnswered"] == 0


def test_other_hosts_and_origins_are_refused_even_with_the_token(client):
    own = urlsplit(client.address).netloc
    for host in ("example.test", "127.0.0.1.example.test", "localhost@example.test", ""):
        assert client.send("state", headers={"Host": host}).status == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"https://{own}"):
        assert client.send("state", headers={"Origin": origin}).status == 403
        assert client.send("act", "{}", {"Origin": origin}).status == 403
    assert client.send("state", headers={"Origin": f"http://{own}"}).status == 200
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.send("state", headers=tunnel).status == 200


def test_these_are_all_the_routes():
    (mount,) = make_app(Desk(file="a.csv", target="y", n_rows=1), "token").routes
    assert {route.path: "POST" in route.methods for route in mount.routes} == {
        "/": False,
        "/{name:path}": False,
        "/state": False,
        "/view/{name}": False,
        "/picture/{column:int}/{position:int}/{size}": False,
        "/act": True,
    }


def test_no_file_is_served_but_the_pages_own(client):
    paths = ["flowers.csv", "../routes.py", "..%2Froutes.py", "static/main.js"]
    paths += [str(Path("flowers.csv").resolve()).lstrip("/"), "view/nothing"]
    paths += [f"picture/{column}/0/whole" for column in range(5)]
    assert {client.send(path).status for path in paths} == {404}
    page = client.send("")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert client.send("main.js").headers["Content-Type"].startswith("text/javascript")


@pytest.mark.parametrize(
    "name", ["../out.csv", "sub/out.csv", "..\\out.csv", "C:out.csv", "", ".", "flowers.csv"]
)
def test_files_are_written_only_beside_the_table_and_never_over_it(serve, tables, name):
    tables.flowers(30, given=6)
    before, client = Path("flowers.csv").read_bytes(), serve("flowers.csv", "kind")
    client.act("write", 400, name=name, replace=True)
    assert Path("flowers.csv").read_bytes() == before
    assert not [*Path().glob("*out*"), *Path("..").glob("out*")]


def test_malformed_actions_change_nothing(client):
    for body in ("{", "[]", b"\xff"):
        assert client.send("act", body).status == 400
    for row in (-1, 30, "1", 1.5, True, None, [0]):
        client.act("answer", 400, row=row, label="x")
    for label in ("", "  ", None, 3, ["a"], "x" * 201, "\ud800"):
        client.act("answer", 400, row=0, label=label)
    client.act("explode", 400)
    assert client.state()["nAnswered"] == 0


def test_an_action_that_nests_deeply_is_refused(client):
    answer = {"action": "answer", "row": 0, "label": "x", "revision": client.state()["revision"]}
    for depth, status in ((100_000, 400), (500, 400), (9, 400), (2, 200)):
        body = f'{json.dumps(answer)[:-1]}, "more": {"[" * depth}{"]" * depth}}}'
        assert client.send("act", body).status == status
        assert client.state()["nAnswered"] == (status == 200)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_action_is_refused_before_it_has_all_come(client, is_chunked):
    address, start = urlsplit(client.address), b" " * (MOST_ACTION_BYTES + 1)
    connection = http.client.HTTPConnection(address.netloc, timeout=20)
    connection.putrequest("POST", address.path + "act")
    if is_chunked:
        connection.putheader("Transfer-Encoding", "chunked")
        start = b"%x\r\n%s\r\n" % (len(start), start)
    else:
        connection.putheader("Content-Length", 200_000_000)
    connection.endheaders(start)
    assert connection.getresponse().status == 413
    connection.close()
    assert client.state()["nAnswered"] == 0
