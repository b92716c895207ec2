"""The baseline without a GPU: a bake as a Blender script makes it.

    blender -b -P blender_vat.py -- MODEL OUT.exr FPS

Bakes world-space positions (Y up) of every clip into one float EXR: a row a frame, a
column a vertex. Frames are k/FPS from 0 to the clip's last key. No normals are baked.
"""
import json
import sys
import time
from typing import Any

import bpy
import numpy as np

# Blender's classes exist only inside Blender, so its objects are Any.
Actions = dict[Any, Any]  # by the object or shape key that each moves
Texels = Any


def load(model: str, fps: int) -> None:
    for o in list(bpy.data.objects):
        bpy.data.objects.remove(o)
    bpy.context.scene.render.fps = fps
    # FLAT skips custom normals. The default fails in Blender 3.4.1 with numpy 1.24 (np.bool).
    # The guess of a bind pose misplaces some models.
    bpy.ops.import_scene.gltf(filepath=model, import_shading='FLAT', import_pack_images=False, guess_original_bind_pose=False)


def take_clips(owners: list[Any]) -> list[Actions]:
    """The importer stashes each clip as a muted NLA track, last clip first."""
    clips: dict[str, Actions] = {}
    for owner in owners:
        tracks = owner.animation_data.nla_tracks
        for track in reversed(list(tracks)):
            clips.setdefault(track.name, {})[owner] = track.strips[0].action
            tracks.remove(track)
    return list(clips.values())


def rest_values(owners: list[Any]) -> list[tuple[Any, str, Any]]:
    rest: list[tuple[Any, str, Any]] = []
    for owner in owners:
        if isinstance(owner, bpy.types.Key):
            rest += [(k, 'value', k.value) for k in owner.key_blocks]
        else:
            for x in [owner, *(owner.pose.bones if owner.pose else [])]:
                rest += [(x, p, getattr(x, p).copy()) for p in ('location', 'rotation_quaternion', 'scale')]
    return rest


def evaluate(owners: list[Any], clips: list[Actions]) -> Texels:
    scene = bpy.context.scene
    meshes = [o for o in scene.objects if o.type == 'MESH']
    counts = [int(max(f.range()[1] for a in actions.values() for f in a.fcurves) + 1e-3) + 1 for actions in clips]
    rest = rest_values(owners)
    starts = np.cumsum([0] + [len(o.data.vertices) for o in meshes]).tolist()
    scratch = [np.empty((len(o.data.vertices), 3), 'f4') for o in meshes]
    texels = np.ones((sum(counts), starts[-1], 4), 'f4')
    y_up = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]], 'f4')
    row = 0
    for actions, frames in zip(clips, counts):
        for owner in owners:
            owner.animation_data.action = actions.get(owner)
        # A channel that one clip animates and the next does not must go back to its rest value.
        for x, prop, value in rest:
            setattr(x, prop, value)
        for f in range(frames):
            scene.frame_set(f)
            graph = bpy.context.evaluated_depsgraph_get()
            for o, co, at in zip(meshes, scratch, starts):
                e = o.evaluated_get(graph)
                e.data.vertices.foreach_get('co', co.ravel())
                m = y_up @ np.array(e.matrix_world, 'f4')
                texels[row, at:at + len(co), :3] = co @ m[:, :3].T + m[:, 3]
            row += 1
    return texels


def save(texels: Texels, out: str) -> None:
    scene = bpy.context.scene
    image = bpy.data.images.new('vat', texels.shape[1], texels.shape[0], alpha=True, float_buffer=True, is_data=True)
    image.pixels.foreach_set(texels.ravel())
    settings = scene.render.image_settings
    settings.file_format, settings.color_mode = 'OPEN_EXR', 'RGBA'
    settings.color_depth, settings.exr_codec = '32', 'NONE'
    image.save_render(out, scene=scene)


def main() -> None:
    model, out, fps = sys.argv[sys.argv.index('--') + 1:]
    started = time.perf_counter()
    load(model, int(fps))
    loaded = time.perf_counter()
    owners = [i for i in [*bpy.context.scene.objects, *bpy.data.shape_keys] if i.animation_data]
    clips = take_clips(owners)
    texels = evaluate(owners, clips)
    evaluated = time.perf_counter()
    save(texels, out)
    print('RESULT', json.dumps(dict(vertices=texels.shape[1], frames=texels.shape[0], clips=len(clips),
                                    load_s=loaded - started, eval_s=evaluated - loaded, write_s=time.perf_counter() - evaluated)))


if __name__ == '__main__':
    main()
