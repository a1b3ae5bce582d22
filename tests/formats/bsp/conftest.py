import pytest
from formats.bsp.writer import PALETTE, indexed
from formats.builder import image_bytes
from formats.soundness import assert_sound

from sightcull.formats.reading import read_document


class GameFolder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def put(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def save(self, level):
        return self.put("maps/level.bsp", level.content())

    def read(self, level, *warnings):
        """A sound document that has just these warnings, each given by some of its words."""
        document = read_document(self.save(level))
        assert_sound(document)
        assert len(document.warnings) == len(warnings), document.warnings
        assert all(words in line for words, line in zip(warnings, document.warnings, strict=True))
        return document


@pytest.fixture
def game(tmp_path):
    """It has the palettes, and a texture named "wall" for each game."""
    folder = GameFolder(tmp_path / "mod")
    folder.put("gfx/palette.lmp", PALETTE.tobytes())
    folder.put("pics/colormap.pcx", bytes(129) + PALETTE.tobytes())
    folder.put("textures/wall.wal", indexed("wall", PALETTE[:, :1].reshape(8, 32), 32))
    folder.put("wall.png", image_bytes())
    return folder
