import base64
import gzip
import json
import socket
import threading
import time

import pytest
from formats.builder import image_bytes
from formats.svx.loopback import Reply, Server, status
from formats.svx.museum import assert_warns, derivative, ladder_of, scan

from sightcull import Limits
from sightcull.assets.cancelling import Cancelled, cancelled_by
from sightcull.assets.content import NOTHING
from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import PassingError
from sightcull.formats.limits import LimitError
from sightcull.formats.reading import read_document

GLB = scan().glb()
BRIEF = 0.05  # seconds, for a server that never answers in any case


@pytest.fixture(autouse=True)
def _one_file(tmp_path):
    (tmp_path / "a.glb").write_bytes(GLB)


def fails(server, route, words, error=FormatError, **options):
    server.routes["a.glb"] = route
    with pytest.raises(FormatError) as caught:
        read_document(server.url("a.glb"), **options)
    assert type(caught.value) is error
    assert str(caught.value).startswith(f"{server.url('a.glb')}: ")
    assert words in str(caught.value)


def chunked(reply, content, end=b"0\r\n\r\n"):
    body = b"%x\r\n%b\r\n%b" % (len(content), content, end)
    reply.send(200, body, Content_Length=None, Transfer_Encoding="chunked")


@pytest.mark.parametrize(
    "uri", ["é 門 100%.bin", "%C3%A9%20門%20100%25.bin", "/ü b/é 門 100%.bin", "..\\ü b\\é 門 100%.bin"]
)
def test_a_gltf_file_finds_its_own_beside_the_final_url(server, tmp_path, uri):
    gltf, folder = scan(image="skin.png?v=2"), tmp_path / "ü b"
    folder.mkdir()
    (folder / "m.gltf").write_bytes(gltf.text(uri).encode())
    (folder / "é 門 100%.bin").write_bytes(gltf.binary)
    (folder / "skin.png").write_bytes(image_bytes())
    server.routes["latest"] = status(302, Location="ü b/m.gltf".encode().decode("latin-1"))
    document = read_document(server.url("latest?a=b c#part"))
    assert (document.format, document.names[0], document.models[0][1].texture.size) == ("gltf", "m", (2, 2))


@pytest.mark.parametrize(("name", "more"), [("Map #2.png", ""), ("rig:skin.png", "?v=1"), ("a.png", "#part")])
def test_a_name_is_not_taken_for_a_fragment_or_a_scheme(server, name, more):
    server.routes["a.glb"] = lambda reply: reply.send(200, scan(image=name + more).glb())
    server.routes["*.png"] = lambda reply: reply.send(200, image_bytes())
    read_document(server.url("a.glb"))
    assert server.asked == ["a.glb", name]


def test_interim_replies_are_passed_over(server):
    def hinting(reply):
        reply.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.bin>\r\n\r\n" * 2)
        reply.whole()

    server.routes["a.glb"] = hinting
    assert read_document(server.url("a.glb")).format == "glb"


def test_a_tiled_map_loads_and_its_file_properties_are_urls(server, tmp_path):
    (tmp_path / "t #1.png").write_bytes(image_bytes())
    size = {"tilewidth": 2, "tileheight": 2}
    tree = {"type": "map", "orientation": "orthogonal", "width": 1, "height": 1, "layers": [], **size}
    tree["tilesets"] = [{"firstgid": 1, "name": "t", "image": "t #1.png", **size}]
    tree["properties"] = [{"name": "music", "type": "file", "value": "/etc/a.ogg"}]
    (tmp_path / "a.tmj").write_text(json.dumps(tree))
    document = read_document(server.url("a.tmj"))
    assert server.asked == ["a.tmj", "t #1.png"]
    assert document.items[0].attributes["properties"]["music"] == server.url("etc/a.ogg")


def test_what_is_not_read_from_the_web_is_refused(server, refused, tmp_path):
    (tmp_path / "page").write_text("<html>")
    (tmp_path / "a.world").write_text('{"type": "world", "patterns": [{"regexp": "(1)(2)"}]}')
    refused("not supported", ".svx.json", path=server.url("page"))
    refused("cannot be listed", path=server.url("a.world"))
    refused("Quake map", "download it first", path=server.url("e1m1.bsp"))
    refused("URLs are not fetched", path=server.url("a.glb").replace("http", "ftp"))
    refused("not a valid URL", path=f"{server.root}x/a.glb")
    assert server.asked == ["page", "a.world"]


@pytest.mark.parametrize(
    ("route", "words", "error"),
    [
        (status(404), "no such file (the server answers 404 Not Found)", MissingFileError),
        (status(403), "403 Forbidden", FormatError),
        (status(206), "206 Partial Content", FormatError),
        (status(302), "302 Found", FormatError),
        (status(429), "429 Too Many Requests", PassingError),
        (status(503), "503 Service Unavailable", PassingError),
        (status(307, Location="a.glb"), "redirects it more than 10 times", FormatError),
        (Reply.cut_short, f"cut short, with 20 of its {len(GLB):,} bytes", PassingError),
        (lambda reply: chunked(reply, GLB, end=b""), "cut short", PassingError),
        (
            lambda reply: reply.send(200, gzip.compress(GLB)[:-9], Content_Encoding="gzip"),
            "cut",
            PassingError,
        ),
        (lambda reply: reply.send(200, GLB, Content_Encoding="gzip"), "gzip compression is", FormatError),
        (lambda reply: reply.send(200, GLB, Content_Encoding="br"), 'sends it as "br"', FormatError),
        (lambda reply: reply.wfile.write(b"hello\x1b\r\n"), "not valid HTTP: hello\\x1b", PassingError),
        (lambda reply: None, "the connection failed", PassingError),
    ],
)
def test_each_failure_is_named_and_told_to_pass_or_not(server, route, words, error):
    fails(server, route, words, error)


def test_a_port_that_does_not_listen_is_a_passing_failure(refused):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        refused(
            "the connection failed", path=f"http://127.0.0.1:{deaf.getsockname()[1]}/", error=PassingError
        )


@pytest.mark.parametrize("start", [None, b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_stalls_or_drips_times_out(server, start):
    def drip(reply):
        reply.wfile.write(start)
        reply.repeat(b"x", 0.005)

    fails(server, drip if start else Reply.silent, "timed out: for 0.05 s", PassingError, timeout=BRIEF)


def test_a_slow_but_steady_file_may_take_longer_than_the_time_out(server):
    def steady(reply):
        reply.send(200, GLB, Content_Length=len(GLB) + 30_000)
        for _ in range(30):
            time.sleep(0.02)
            reply.wfile.write(bytes(1000))

    server.routes["a.glb"], told = steady, []
    read_document(server.url("a.glb"), timeout=0.5, progress=lambda *call: told.append(call))
    names, counts, totals = zip(*told, strict=True)
    assert ({*names}, {*totals}) == ({server.url("a.glb")}, {len(GLB) + 30_000})
    assert (counts[0], counts[-1], sorted(counts)) == (0, totals[0], list(counts))
    assert len(counts) > 3


def test_replies_may_be_chunked_or_compressed(server):
    server.routes["a.glb"], told = lambda reply: chunked(reply, GLB), []
    read_document(
        server.url("a.glb"),
        limits=Limits(download_size=len(GLB)),
        progress=lambda *call: told.append(call[1:]),
    )
    assert (told[0], told[-1]) == ((0, None), (len(GLB), len(GLB)))
    members = gzip.compress(GLB[:99]) + gzip.compress(GLB[99:] + bytes(2**20))
    server.routes["a.glb"] = lambda reply: reply.send(200, members, Content_Encoding="gzip")
    assert read_document(server.url("a.glb")).format == "glb"


def test_the_size_limit_holds_for_what_is_declared_received_and_unpacked(server):
    def endless(reply):
        reply.send(Content_Length=None)
        reply.repeat(bytes(4096))

    def bomb(reply):
        reply.send(200, gzip.compress(bytes(10**6)), Content_Encoding="gzip")

    fails(
        server,
        status(200, Content_Length=10**12),
        "1,000,000,000,000 bytes, past the limit of 2,000,",
        LimitError,
    )
    for route in (endless, bomb):
        fails(server, route, "past the limit of 50,000;", LimitError, limits=Limits(download_size="50kB"))


def test_a_download_that_is_no_longer_wanted_stops_waiting(server):
    signal = threading.Event()
    server.routes["a.glb"] = lambda reply: (signal.set(), reply.silent())
    with cancelled_by(signal), pytest.raises(Cancelled):
        read_document(server.url("a.glb"))


def test_an_error_in_the_progress_function_is_not_taken_for_the_servers(svx, server):
    def progress(name, received, total):
        if name.endswith(".glb"):
            raise BrokenPipeError

    svx.exhibit("Thumb")
    svx.exhibit("Thumb", stem="b")
    with pytest.raises(BrokenPipeError):
        read_document(server.url(svx.save().name), progress=progress)


def test_a_password_goes_to_its_own_server_and_into_no_message(svx, server, tmp_path):
    secret, told = server.root.replace("//", "//ann:open%20sesame@"), []
    with Server(tmp_path) as other:
        server.routes["moved.glb"] = status(302, Location=server.url("away.glb"))
        server.routes["away.glb"] = status(302, Location=other.url("a.glb"))
        svx.node(model=svx.model(derivative("Thumb", f"{secret}/gone.glb"), derivative("Low", "moved.glb")))
        document = read_document(f"{secret}/{svx.save().name}", progress=lambda *call: told.append(call))
    assert server.passwords == ["Basic " + base64.b64encode(b"ann:open sesame").decode()] * 4
    assert (other.passwords, ladder_of(document).first) == ([None], 1)
    told += document.warnings, ladder_of(document).levels
    (tmp_path / "b.gltf").write_text(scan().text(f"{secret}/gone.bin"))
    for path in (f"{secret}/gone.glb", f"{secret.replace('%20', '/')}/a.glb", tmp_path / "b.gltf"):
        with pytest.raises(FormatError) as caught:
            read_document(path)
        told.append(str(caught.value))
    assert "sesame" not in str(told)


def test_this_computer_is_reached_without_a_proxy(server, tmp_path, monkeypatch):
    with Server(tmp_path) as proxy:
        monkeypatch.setenv("http_proxy", proxy.root)
        monkeypatch.setenv("no_proxy", "")
        read_document(server.url("a.glb"))
    assert (server.asked, proxy.asked) == (["a.glb"], [])


@pytest.mark.parametrize(
    "form", ["file://{}", "FILE:{}", " file://{}", "fi\tle://{}", "{}", "C:\\a.glb", "moved"]
)
def test_what_comes_from_the_web_reads_no_local_file(svx, server, tmp_path, form):
    uri = form.format((tmp_path / "a.glb").as_posix())
    server.routes["moved"] = status(302, Location=(tmp_path / "a.glb").as_uri())
    (tmp_path / "b.gltf").write_text(scan().text(uri))
    svx.node(model=svx.model(derivative("Thumb", uri), derivative("Low", "b.gltf")))
    words = {"{}": "404", "moved": "which is no http(s) URL"}.get(form, "never to local files")
    document = read_document(server.url(svx.save().name), allow_network=True)
    assert_warns(document, words, words)
    assert ladder_of(document).base is NOTHING

    svx.json["models"][0]["derivatives"] = [derivative("Low", server.url("b.gltf"))]
    assert ladder_of(svx.read(words, allow_network=True)).base is NOTHING


def test_a_local_file_needs_leave_to_reach_the_network(svx, server, refused, tmp_path):
    words = "without allow_network=True (--allow-network on the command line)"
    svx.node(model=svx.model(derivative("Thumb", server.url("a.glb")), derivative("Low", "b.gltf")))
    (tmp_path / "b.bin").write_bytes(scan().binary)
    (tmp_path / "b.gltf").write_text(scan().text(server.url("b.bin")))
    svx.read(words, words)
    refused(words, path=tmp_path / "b.gltf")
    assert server.asked == []
    ladder = ladder_of(svx.read(allow_network=True))
    assert (ladder.base.triangles, ladder.levels[1]._content().triangles) == (2, 2)
    assert server.asked == ["a.glb", "b.bin"]


def test_a_document_opens_at_its_coarsest_levels_and_fetches_the_others_each_time(svx, server):
    svx.exhibit("High", "Thumb")
    told = []
    document = read_document(server.url(svx.save().name), progress=lambda name, *_: told.append(name))
    assert server.asked == ["scene.svx.json", "a-Thumb.glb"]
    for _ in range(2):
        ladder_of(document).levels[1]._content()
    assert (server.asked[2:], told[-1]) == (["a-High.glb"] * 2, server.url("a-High.glb"))


def test_coarsest_levels_are_fetched_side_by_side(svx, server):
    all_there = threading.Barrier(8, timeout=10)
    server.routes["*.glb"] = lambda reply: (all_there.wait(), reply.whole())
    for stem in "abcdefgh":
        svx.exhibit("Thumb", stem=stem)
    svx.read(path=server.url(svx.save().name))


@pytest.mark.parametrize("route", [status(500), Reply.cut_short])
def test_a_passing_failure_leaves_the_level_to_the_streamer(svx, server, route):
    svx.exhibit("Thumb", "Low", "High", boundingBox={"min": [0, 0, 0], "max": [1, 2, 3]})
    server.routes |= {"a-Thumb.glb": status(404), "a-Low.glb": route}
    ladder = ladder_of(svx.read("no such file", "it is tried again", path=server.url(svx.save().name)))
    assert (ladder.base, ladder.first, ladder.bounds[1].tolist()) == (NOTHING, 0, [1, 2, 3])
    assert "a-High.glb" not in server.asked


def test_a_dead_server_is_not_waited_for_once_for_each_model(svx, server):
    for number in range(100):
        svx.node(model=svx.model(derivative("Thumb", server.url(f"{number}.glb"))))
    server.routes["*.glb"] = Reply.silent
    document = read_document(svx.save(), allow_network=True, timeout=0.25)
    assert len(server.asked) < 30
    assert_warns(document, "timed out", "the server has stopped answering")
    server.routes["*.glb"] = lambda reply: reply.send(200, GLB)
    assert document.ladders[100].levels[0]._content().triangles == 2
