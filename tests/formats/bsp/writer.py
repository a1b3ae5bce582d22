"""Writes small maps and archives, field by field from id's headers and without the reader's layouts."""

import struct
import zipfile

import numpy as np

# Clockwise from above, as the games want a floor.
FLOOR = [(0, 0, 0), (0, 32, 0), (64, 32, 0), (64, 0, 0)]
WORLD = '{\n"classname" "worldspawn"\n}\n'
PALETTE = np.column_stack([np.arange(256), 255 - np.arange(256), np.full(256, 7)]).astype(np.uint8)


def entity(classname, **keys):
    return "{\n" + "".join(f'"{k}" "{v}"\n' for k, v in {"classname": classname, **keys}.items()) + "}\n"


def indexed(name, texels, name_size=16):
    """A texture of Quake, or with a longer name a .wal file."""
    header = struct.Struct(f"<{name_size}s6I")
    return header.pack(name.encode(), *texels.shape[::-1], header.size, 0, 0, 0) + bytes(texels.astype("u1"))


def write_pak(path, files):
    body, directory = b"", b""
    for name, content in files.items():
        directory += struct.pack("<56sii", name.encode(), 12 + len(body), len(content))
        body += content
    path.write_bytes(struct.pack("<4sii", b"PACK", 12 + len(body), len(directory)) + body + directory)
    return path


def write_pk3(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


class Map:
    """Its tree has one plane, Z = 0, with air above and solid below. `changed` replaces whole lumps."""

    def __init__(self):
        self.entities, self.changed = WORLD, {}
        self.faces, self.starts, self.light = [], [0], b""

    def next_model(self):
        self.starts.append(len(self.faces))

    def runs(self):
        return zip(self.starts, np.diff([*self.starts, len(self.faces)]).tolist(), strict=True)

    def content(self):
        text = self.entities if isinstance(self.entities, bytes) else self.entities.encode()
        lumps = {"entities": text + b"\0", "light": self.light, "faces": b"".join(self.faces)}
        lumps |= self.lumps() | self.changed
        header, body = self.magic, b""
        start = len(header) + 8 * len(self.order)
        for name in self.order:
            header += struct.pack("<ii", start + len(body), len(lumps.get(name, b"")))
            body += lumps.get(name, b"")
            body += bytes(-len(body) % 4)
        return header + body


class Quake3(Map):
    magic = b"IBSP" + struct.pack("<i", 46)
    order = (
        *("entities", "shaders", "planes", "nodes", "leaves", "leaf faces", "leaf brushes", "models"),
        *("brushes", "sides", "vertices", "indices", "fogs", "faces", "light", "grid", "visibility"),
    )

    def __init__(self):
        super().__init__()
        self.shaders, self.vertices, self.indices = [], [], []

    def face(self, corners=FLOOR, name="wall", *, flags=0, contents=1, grid=None, light=-1, color=64):
        fan = [] if grid else [i for at in range(1, len(corners) - 1) for i in (0, at, at + 1)]
        runs = len(self.vertices), len(corners), len(self.indices), len(fan)
        self.faces.append(
            struct.pack("<8i64x2i", len(self.shaders), -1, 2 if grid else 1, *runs, light, *(grid or (0, 0)))
        )
        self.shaders.append(struct.pack("<64sii", name.encode(), flags, contents))
        for x, y, z in corners:
            uvs = x / 64, y / 64, x / 128, y / 128
            self.vertices.append(struct.pack("<10f4B", x, y, z, *uvs, 0, 0, 1, color, color, color, 255))
        self.indices += fan

    def lumps(self):
        return {
            "shaders": b"".join(self.shaders),
            "planes": struct.pack("<4f", 0, 0, 1, 0),
            "nodes": struct.pack("<3i24x", 0, ~0, ~1),
            "leaves": struct.pack("<i44xi44x", 0, -1),
            "models": b"".join(struct.pack("<24x2i8x", *run) for run in self.runs()),
            "vertices": b"".join(self.vertices),
            "indices": struct.pack(f"<{len(self.indices)}i", *self.indices),
        }


class Quake1(Map):
    magic = struct.pack("<i", 29)
    order = (
        *("entities", "planes", "textures", "vertices", "visibility", "nodes", "mappings", "faces", "light"),
        *("clip nodes", "leaves", "leaf faces", "edges", "face edges", "models"),
    )
    edge, face_record, node, leaf = "<2H", "<4xihh4Bi", "<i2h16x", "<ii20x"

    def __init__(self):
        super().__init__()
        self.vertices, self.edges, self.ring, self.mappings, self.textures = [], [(0, 0)], [], [], []

    def face(self, corners=FLOOR, name="wall", *, texels=None, flags=0, light=-1, styles=(0, 255, 255, 255)):
        """Every other edge is stored backwards. X and Y run along the texture."""
        record = len(self.ring), len(corners), len(self.mappings), *styles, light
        self.faces.append(struct.pack(self.face_record, *record))
        for at in range(len(corners)):
            ends, sign = [len(self.vertices) + i % len(corners) for i in (at, at + 1)], 1 - at % 2 * 2
            self.ring.append(sign * len(self.edges))
            self.edges.append(ends[::sign])
        self.vertices += corners
        self.mappings.append(struct.pack("<8f", 1, 0, 0, 0, 0, 1, 0, 0) + self.paint(name, texels, flags))

    def paint(self, name, texels, flags):
        self.textures.append(indexed(name, np.full((16, 32), 9) if texels is None else texels))
        return struct.pack("<ii", len(self.textures) - 1, flags)

    def lumps(self):
        count = len(self.textures)
        offsets = np.cumsum([4 + 4 * count, *map(len, self.textures)])[:count]
        return {
            "planes": struct.pack("<4fi", 0, 0, 1, 0, 2),
            "textures": struct.pack(f"<{count + 1}i", count, *offsets) + b"".join(self.textures),
            "vertices": np.array(self.vertices, "<f4").tobytes(),
            "nodes": struct.pack(self.node, 0, ~1, ~0),
            "mappings": b"".join(self.mappings),
            "leaves": struct.pack(self.leaf, -2, -1) + struct.pack(self.leaf, -1, -1),
            "edges": b"".join(struct.pack(self.edge, *ends) for ends in self.edges),
            "face edges": struct.pack(f"<{len(self.ring)}i", *self.ring),
            "models": b"".join(struct.pack("<36xi12x3i", 0, 1, *run) for run in self.runs()),
        }


class Bsp2(Quake1):
    magic = b"BSP2"
    edge, face_record, node, leaf = "<2I", "<8x3i4Bi", "<3i32x", "<ii36x"


class Quake2(Quake1):
    magic = b"IBSP" + struct.pack("<i", 38)
    order = (
        *("entities", "planes", "vertices", "visibility", "nodes", "mappings", "faces", "light", "leaves"),
        *("leaf faces", "leaf brushes", "edges", "face edges", "models", "brushes", "sides", "pop", "areas"),
        "portals",
    )
    node = "<3i16x"

    def paint(self, name, texels, flags):
        return struct.pack("<ii32si", flags, 0, name.encode(), -1)

    def lumps(self):
        return super().lumps() | {
            "leaves": struct.pack("<ih22xih22x", 1, -1, 0, 0),
            "models": b"".join(struct.pack("<36x3i", 0, *run) for run in self.runs()),
        }


KINDS = Quake1, Bsp2, Quake2, Quake3


def with_face(kind, **face):
    level = kind()
    level.face(**face)
    return level
