"""Writes a waving sheet as Blender exports it, and what Blender says each frame holds.

Run it in this folder: blender -b --factory-startup -P export.py. The files here are from Blender 3.4.
"""
import json
import math

import addon_utils
import bpy

FRAMES = range(9, 12)

for addon in ("io_export_pc2", "io_shape_mdd"):
    addon_utils.enable(addon)
bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()
bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=1)
sheet, scene = bpy.context.object, bpy.context.scene
bpy.ops.object.shade_smooth()
paint = sheet.data.color_attributes.new("Col", "BYTE_COLOR", "CORNER")
for loop in sheet.data.loops:
    paint.data[loop.index].color = (loop.vertex_index / 5, 0.5, 1, 1)
sheet.data.color_attributes.active_color = paint
sheet.data.materials.append(bpy.data.materials.new("cloth"))
sheet.data.materials[0].diffuse_color = (0.5, 0.25, 1, 1)
sheet.shape_key_add()
wave = sheet.shape_key_add()
for i, point in enumerate(wave.data):
    point.co.z = math.sin(i)
for wave.value, frame in ((0, FRAMES[0]), (1, FRAMES[-1])):
    wave.keyframe_insert("value", frame=frame)
scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]

frames = []
for frame in FRAMES:
    scene.frame_set(frame)
    mesh = bpy.data.meshes.new_from_object(sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    mesh.calc_normals_split()
    frames.append({
        "positions": [n for point in mesh.vertices for n in point.co],
        "corners": [loop.vertex_index for loop in mesh.loops],
        "normals": [n for loop in mesh.loops for n in loop.normal],
        "uvs": [n for corner in mesh.uv_layers[0].data for n in corner.uv],
        "colors": [n for corner in mesh.color_attributes[0].data for n in corner.color],
    })
    for kind in ("text", "binary"):
        bpy.ops.export_mesh.ply(filepath=f"{kind}_{frame}.ply", use_ascii=kind == "text")
    kept, sheet.data = sheet.data, mesh
    bpy.ops.export_scene.gltf(filepath=f"sheet_{frame}.glb", export_yup=False, export_animations=False)
    sheet.data = kept
with open("sheet.json", "w") as file:
    json.dump(frames, file)
bpy.ops.wm.obj_export(filepath="sheet_.obj", export_animation=True, start_frame=FRAMES[0], end_frame=FRAMES[-1], forward_axis="Y", up_axis="Z")
bpy.ops.export_shape.pc2(filepath="sheet.pc2", rot_x90=False, range_start=FRAMES[0], range_end=FRAMES[-1])
bpy.ops.export_shape.mdd(filepath="sheet.mdd", fps=24, frame_start=FRAMES[0], frame_end=FRAMES[-1])
