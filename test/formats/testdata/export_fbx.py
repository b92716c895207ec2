"""Has Blender import a glTF model and export each of its clips as FBX.

blender -b --factory-startup -P export_fbx.py -- MODEL FOLDER SETTINGS CLIP...

SETTINGS is JSON for the exporter. Clip n becomes FOLDER/n.fbx.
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


def main(model: str, folder: str, settings: dict[str, Any], clips: list[str]) -> None:
    setattr(numpy, "bool", bool)  # the importer of Blender 3.4 is older than Debian's NumPy
    for index, clip in enumerate(clips):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene = bpy.context.scene
        scene.render.fps = RATE
        bpy.ops.import_scene.gltf(filepath=model)
        scene.frame_start, scene.frame_end = 0, math.ceil(play_only(clip))
        bpy.ops.export_scene.fbx(
            filepath=f"{folder}/{index}.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0, use_mesh_modifiers=False, **settings)


arguments = sys.argv[sys.argv.index("--") + 1:]
main(arguments[0], arguments[1], json.loads(arguments[2]), arguments[3:])
