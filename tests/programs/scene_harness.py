"""Meshes as points and outward triangles, and the OBJ, glTF and PNG files that hold such things."""
import base64
import json
import math
import struct
import zlib


def united(*meshes):
    points, triangles = [], []
    for own, faces in meshes:
        triangles += [[len(points) + corner for corner in face] for face in faces]
        points += own
    return points, triangles


def mapped(mesh, change):
    return [list(change(point)) for point in mesh[0]], mesh[1]


def box(low=(-0.5, -0.5, -0.5), high=(0.5, 0.5, 0.5)):
    points = [[x, y, z] for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    sides = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    return points, [[side[0], side[i], side[i + 1]] for side in sides for i in (1, 2)]


def lathed(outline, sides=32):
    """Turns radii and heights about Y. Going up on the outside makes the faces look outward."""
    angles = [2 * math.pi * i / sides for i in range(sides)]
    points = [[r * math.cos(a), y, r * math.sin(a)] for r, y in outline for a in angles]
    triangles = []
    for ring in range(len(outline) - 1):
        for i in range(sides):
            a, b = ring * sides + i, ring * sides + (i + 1) % sides
            triangles += [[a, a + sides, b]] * bool(outline[ring][0])
            triangles += [[b, a + sides, b + sides]] * bool(outline[ring + 1][0])
    return points, triangles


def capsule(radius, straight):
    arc = [(radius * math.sin(math.pi * i / 16), radius * math.cos(math.pi * i / 16)) for i in range(9)]
    return lathed([(r, -y - straight / 2) for r, y in arc] + [(r, y + straight / 2) for r, y in reversed(arc)])


def cylinder(radius, height, sides=32):
    return lathed([(0, -height / 2), (radius, -height / 2), (radius, height / 2), (0, height / 2)], sides)


def torus(major=1.0, minor=0.3, rings=16, sides=36):
    angles = [2 * math.pi * (i % rings) / rings for i in range(rings + 1)]
    return lathed([(major + minor * math.cos(a), minor * math.sin(a)) for a in angles], sides)


def mug():
    """Its handle runs into its wall."""
    handle = mapped(torus(0.55, 0.1, 10, 24), lambda p: (max(p[0] + 1.2, 0.92), p[2] + 1.1, -p[1]))
    return united(lathed([(0, 0), (1, 0), (1, 2.2), (0.86, 2.2), (0.86, 0.2), (0, 0.2)]), handle)


def chair():
    legs = [box((x, 0, z), (x + 0.3, 2.1, z + 0.3)) for x in (-1, 0.7) for z in (-1, 0.7)]
    posts = [box((x, 2.2, 0.7), (x + 0.3, 4.5, 1)) for x in (-1, 0.7)]
    return united(*legs, *posts, box((-1, 2, -1), (1, 2.3, 1)), box((-1, 3.6, 0.7), (1, 4.5, 1)))


def tub():
    """8 × 4 × 8, of five boxes 0.5 thick that overlap."""
    walls = [box((x, 0, -4), (x + 0.5, 4, 4)) for x in (-4, 3.5)] + [
        box((-4, 0, z), (4, 4, z + 0.5)) for z in (-4, 3.5)
    ]
    return united(box((-4, 0, -4), (4, 0.5, 4)), *walls)


def obj(mesh):
    return "".join(
        [f"v {x:.9g} {y:.9g} {z:.9g}\n" for x, y, z in mesh[0]]
        + [f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in mesh[1]]
    )


def png(rows, bits=8, color_type=0):
    """Rows of samples, several to a pixel for a type with more channels."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    lines = b"".join(b"\0" + struct.pack(f">{len(row)}{'BH'[bits == 16]}", *row) for row in rows)
    head = struct.pack(">2I5B", len(rows[0]) // {0: 1, 2: 3, 6: 4}[color_type], len(rows), bits, color_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")


class Scene:
    def __init__(self):
        self.data = bytearray()
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}

    def add(self, kind, **entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def accessor(self, rows, code="f"):
        width, numbers = len(rows[0]), [number for row in rows for number in row]
        packed = struct.pack(f"<{len(numbers)}{code}", *numbers)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(packed))
        self.data += packed
        return self.add(
            "accessors",
            bufferView=view,
            componentType={"f": 5126, "I": 5125, "H": 5123}[code],
            count=len(rows),
            type={1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
            min=list(map(min, zip(*rows))),
            max=list(map(max, zip(*rows))),
        )

    def mesh(self, mesh, color=None, picture=None, **attributes):
        primitive = {
            "attributes": {"POSITION": self.accessor(mesh[0]), **attributes},
            "indices": self.accessor([[corner] for face in mesh[1] for corner in face], "I"),
        }
        surface = {"baseColorFactor": color} if color else {}
        if picture:
            uri = picture if isinstance(picture, str) else "data:image/png;base64," + base64.b64encode(picture).decode()
            surface["baseColorTexture"] = {"index": self.add("textures", source=self.add("images", uri=uri))}
            primitive["attributes"]["TEXCOORD_0"] = self.accessor([[x + 0.5, 0.5 - y] for x, y, _ in mesh[0]])
        if surface:
            primitive["material"] = self.add("materials", pbrMetallicRoughness=surface)
        return self.add("meshes", primitives=[primitive])

    def node(self, name, parent=None, **more):
        index = self.add("nodes", name=name, **more)
        siblings = (
            self.json["scenes"][0]["nodes"] if parent is None else self.json["nodes"][parent].setdefault("children", [])
        )
        siblings.append(index)
        return index

    def animate(self, name, node, path, times, values):
        sampler = {"input": self.accessor([[time] for time in times]), "output": self.accessor(values)}
        self.add(
            "animations",
            name=name,
            samplers=[sampler],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
        )

    def glb(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", len(self.data)) + b"BIN\0" + self.data
        )
        return b"glTF" + struct.pack("<2I", 2, 12 + len(chunks)) + chunks
