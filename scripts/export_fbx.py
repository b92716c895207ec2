"""Has Blender import a glTF model and export each of some clips as FBX.

blender -b --factory-startup -P export_fbx.py -- MODEL FOLDER SETTINGS CLIPS

SETTINGS is JSON for the exporter, and CLIPS a JSON list of {Name, Times}. Clip n becomes
FOLDER/n.fbx, and FOLDER/n.json has Blender's own vertices at those times, with Y up.
"""
import json
import math
import sys
from typing import Any

import bpy
import numpy

# Poses are compared between frames too, where the file has only straight lines.
RATE = 240


def play_only(clip: str) -> float:
    """Makes a clip's actions the active ones, and returns its last frame."""
    last = 1.0
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        if data := owner.animation_data:
            data.action = None
            for track in data.nla_tracks:
                track.mute = True
                if track.name == clip:
                    data.action = track.strips[0].action
                    last = max(last, data.action.frame_range[1])
    return last


def pose(time: float) -> list[tuple[float, float, float]]:
    subframe, frame = math.modf(time * RATE)
    bpy.context.scene.frame_set(int(frame), subframe=subframe)
    meshes = [o for o in bpy.context.evaluated_depsgraph_get().objects if o.type == "MESH"]
    return [(x, z, -y) for o in meshes for x, y, z in (o.matrix_world @ v.co for v in o.data.vertices)]


def main(model: str, folder: str, settings: dict[str, Any], clips: list[dict[str, Any]]) -> None:
    setattr(numpy, "bool", bool)  # the importer of Blender 3.4 is older than Debian's NumPy
    for index, clip in enumerate(clips):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene = bpy.context.scene
        scene.render.fps = RATE
        bpy.ops.import_scene.gltf(filepath=model)
        scene.frame_start, scene.frame_end = 0, math.ceil(play_only(clip["Name"]))
        bpy.ops.export_scene.fbx(
            filepath=f"{folder}/{index}.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0, use_mesh_modifiers=False, **settings)
        with open(f"{folder}/{index}.json", "w", encoding="utf-8") as file:
            json.dump([pose(time) for time in clip["Times"]], file)


arguments = sys.argv[sys.argv.index("--") + 1:]
main(arguments[0], arguments[1], json.loads(arguments[2]), json.loads(arguments[3]))
