"""Where the command line's results go: the two standard streams, pictures, traces and reports."""

import json
import os
import sys
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from sightcull.app.png import Png
from sightcull.bake.writing import writing
from sightcull.errors import BadValueError
from sightcull.formats.wording import one_line


def print_result(result: Mapping[str, Any], text: str, as_json: bool) -> None:
    try:
        _write_line(sys.stdout, json.dumps(result) if as_json else text)
    except BrokenPipeError:
        pass  # a reader such as `head` has seen enough, which changes no exit code
    except OSError as error:
        raise BadValueError(f"cannot write to standard output: {error.strerror}") from error


def print_warnings(source: str, warnings: Iterable[str]) -> None:
    for warning in warnings:
        with suppress(OSError):
            _write_line(sys.stderr, f"sightcull: warning: {source}: {warning}")


def print_error(message: str, as_json: bool) -> None:
    with suppress(OSError):
        _write_line(sys.stderr, f"sightcull: {message}")
    if as_json:
        with suppress(OSError):
            _write_line(sys.stdout, json.dumps({"error": message}))


def _write_line(stream: TextIO | None, text: str) -> None:
    """Names come from files, and must neither steer the terminal nor fail to encode."""
    if stream is None:
        return
    shown = "\n".join(map(one_line, text.split("\n")))
    encoding = stream.encoding or "ascii"
    try:
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        # Python would try the buffered text again at exit, and complain.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


def check_png_path(path: Path) -> None:
    _check_path(path, (".png",), "the picture is a PNG")


def check_trace_path(path: Path, source: str) -> None:
    _check_path(path, (".json",), "the trace is JSON")
    _check_replaceable(path, source)


def check_report_path(path: Path, source: str) -> None:
    _check_path(path, (".html", ".htm"), "the report is a web page")
    _check_replaceable(path, source)


def _check_replaceable(path: Path, source: str) -> None:
    with writing(path):
        if path.exists() and not path.is_file():
            raise BadValueError(f"cannot write {path}: it is not a plain file")
        if path.exists() and os.path.exists(source) and path.samefile(source):  # noqa: PTH110
            raise BadValueError(f"cannot write {path}: it is the source")  # a Tiled map may be JSON too
        tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()


def _check_path(path: Path, suffixes: tuple[str, ...], reason: str) -> None:
    """Before the work, so that a slip costs no wait and overwrites no model."""
    if path.suffix.lower() not in suffixes:
        raise BadValueError(f"cannot write {path}: {reason}, so its name must end in {suffixes[0]}")
    if not os.path.isdir(path.parent):  # noqa: PTH112  # unlike Path.is_dir, this never raises
        raise BadValueError(f"cannot write {path}: there is no folder {path.parent}")


def write_png(path: Path, picture: Png) -> None:
    with writing(path), path.open("wb") as file:
        file.writelines(picture.finish())


def write_whole(path: Path, lines: Iterable[str]) -> None:
    """If this fails or is interrupted, the file is as it was."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".sightcull-{uuid.uuid4().hex}")
    with writing(path):
        try:
            with draft.open("x", encoding="utf-8") as file:
                file.writelines(lines)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
