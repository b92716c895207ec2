#!/usr/bin/env python3
"""Writes the large benchmark model: a tube on a chain of 64 joints, four influences a vertex.

    rope.py OUT.glb [VERTICES=131072] [FRAMES=1024]     FRAMES is the count at 30 fps
"""
import json
import math
import struct
import sys
from array import array
from typing import Sequence

JOINTS, AROUND, BONE, RADIUS = 64, 256, 0.03, 0.05


def rope(vertices: int, frames: int) -> bytes:
    blob = bytearray()
    views: list[object] = []
    accessors: list[object] = []

    def add(code: str, kind: str, values: Sequence[float], **extra: list[float]) -> int:
        data = array(code, values).tobytes()
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[kind]
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)})
        accessors.append({"bufferView": len(views) - 1, "type": kind, "count": len(values) // width,
                          "componentType": {"f": 5126, "H": 5123, "I": 5125}[code], **extra})
        blob.extend(data)
        return len(accessors) - 1

    rings = vertices // AROUND
    position: list[float] = []
    normal: list[float] = []
    weights: list[float] = []
    joints: list[int] = []
    indices: list[int] = []
    for ring in range(rings):
        along = ring / rings * (JOINTS - 3)
        first, u = int(along), along % 1
        blend = [(1 - u) ** 3 / 6, (3 * u**3 - 6 * u * u + 4) / 6, (1 + 3 * u + 3 * u * u - 3 * u**3) / 6, u**3 / 6]
        for k in range(AROUND):
            x, z = math.cos(k / AROUND * math.tau), math.sin(k / AROUND * math.tau)
            position += [x * RADIUS, (along + 1) * BONE, z * RADIUS]
            normal += [x, 0, z]
            joints += range(first, first + 4)
            weights += blend
            a, b = ring * AROUND + k, ring * AROUND + (k + 1) % AROUND
            if ring + 1 < rings:
                indices += [a, a + AROUND, b, b, a + AROUND, b + AROUND]

    stored = array("f", position)
    attributes = {
        "POSITION": add("f", "VEC3", position, min=[min(stored[c::3]) for c in range(3)],
                        max=[max(stored[c::3]) for c in range(3)]),
        "NORMAL": add("f", "VEC3", normal),
        "JOINTS_0": add("H", "VEC4", joints),
        "WEIGHTS_0": add("f", "VEC4", weights),
    }
    times = array("f", [f / 30 for f in range(frames)])
    keys = add("f", "SCALAR", list(times), min=[0], max=[times[-1]])
    samplers = []
    for j in range(JOINTS):
        turns: list[float] = []
        for t in times:
            x, z = 0.03 * math.sin(1.3 * t + j * 0.21), 0.04 * math.sin(2.1 * t + j * 0.17)
            turns += [x, 0, z, math.sqrt(1 - x * x - z * z)]
        samplers.append({"input": keys, "output": add("f", "VEC4", turns)})
    binds = [v for j in range(JOINTS) for v in (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -j * BONE, 0, 1)]
    nodes = [{"translation": [0, BONE if j else 0, 0], "children": [j + 1]} for j in range(JOINTS)]
    del nodes[-1]["children"]

    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, JOINTS]}],
        "nodes": nodes + [{"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": add("I", "SCALAR", indices)}]}],
        "skins": [{"joints": list(range(JOINTS)), "inverseBindMatrices": add("f", "MAT4", binds)}],
        "animations": [{"name": "Sway", "samplers": samplers, "channels": [
            {"sampler": j, "target": {"node": j, "path": "rotation"}} for j in range(JOINTS)]}],
        "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(blob)}],
    }).encode()
    text += b" " * (-len(text) % 4)
    return (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(blob), len(text), b"JSON") + text
            + struct.pack("<I4s", len(blob), b"BIN\0") + blob)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    sizes = [int(n) for n in sys.argv[2:]]
    vertices, frames = sizes + [131072, 1024][len(sizes):]
    with open(sys.argv[1], "wb") as out:
        out.write(rope(vertices, frames))
