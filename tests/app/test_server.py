"""The guards, tried on a server that these tests start."""

import http.client
import signal
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from glmreport.app.files import MOST_BYTES
from tests.app.browser import running

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app-server")]


@pytest.fixture(scope="module")
def server():
    with running() as (process, address):
        yield process, urlsplit(address)


def ask(address, path, method="GET", **headers):
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    return connection.getresponse()


def test_it_listens_on_the_loopback_address_alone(server):
    process, address = server
    sockets = psutil.Process(process.pid).net_connections()
    listening = [tuple(own.laddr) for own in sockets if own.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", address.port)]


@pytest.mark.parametrize("path", ["", "static/app.js", "downloads/paper.zip", "session/a/upload/b"])
def test_every_address_needs_the_token(server, path):
    _, address = server
    wrong = address.path[:-2] + "é".encode().hex()
    for start in ("/", f"{wrong}/", "/%C3%A9/", f"/x{address.path}"):
        assert ask(address, start + path).status == 403
    assert ask(address, address.path + path).status in (200, 404)


@pytest.mark.smoke
def test_host_and_origin_are_checked(server):
    _, address = server
    page = ask(address, address.path)
    assert page.status == 200 and "default-src 'self'" in page.headers["content-security-policy"]
    assert ask(address, address.path, Host=f"other.invalid:{address.port}").status == 403
    for origin in ("http://other.invalid", "null", "http://127.0.0.1"):
        assert ask(address, address.path, Origin=origin).status == 403
    assert ask(address, f"{address.path}session/a/upload/b", "POST").status == 403


@pytest.mark.smoke
def test_the_websocket_needs_the_token_and_the_origin(server):
    _, address = server
    home, own = f"ws://{address.netloc}", f"http://{address.netloc}"
    with connect(f"{home}{address.path}websocket/", origin=own, proxy=None) as socket:
        assert "sessionId" in socket.recv(60)
    for path, origin in (("/", own), (address.path, "http://other.invalid"), (address.path, None)):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{home}{path}websocket/", origin=origin, proxy=None).close()


def test_a_large_upload_is_refused_before_it_is_sent(server):
    _, address = server
    own = {"Origin": f"http://{address.netloc}"}
    for size in ({"Content_Length": str(MOST_BYTES + 1)}, {"Transfer_Encoding": "chunked"}):
        answer = ask(address, f"{address.path}session/a/upload/b", "POST", **own, **size)
        assert answer.status == 413 and b"up to 200 MB" in answer.read()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_its_files_and_processes_go_when_it_stops(tmp_path, name):
    (temporary := tmp_path / "temporary").mkdir()
    (file := tmp_path / "d.csv").write_text("y,x\n1,2\n")
    with running(file, TMPDIR=str(temporary)) as (process, address):
        assert ask(urlsplit(address), urlsplit(address).path).status == 200
        assert [own.name for own in temporary.rglob("*.csv")] == ["d.csv"]
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, name))
        process.wait(60)
    assert not list(temporary.iterdir()) and file.exists()
    left = psutil.wait_procs(children, 5)[1]
    assert children and all(own.status() == psutil.STATUS_ZOMBIE for own in left)
