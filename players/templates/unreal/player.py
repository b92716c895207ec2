"""Written by vatbake. Imports the bake beside this file into Unreal 5.1 or later.

Run it with Tools > Execute Python Script. It makes a static mesh, its textures
and its materials in /Game/Vat/NAME, and replaces them when run again.
"""

import json
import os
import re

import unreal

STEM = os.path.splitext(os.path.abspath(__file__))[0]
NAME = re.sub(r"\W", "_", os.path.splitext(os.path.basename(STEM))[0])
FOLDER = "/Game/Vat/" + NAME
ROLES = ("position", "normal", "tangent", "bone", "age"{{if .OfPoints}}, "size", "color"{{end}})
CENTIMETRES = 100.0
# Of the bounds' diagonal: a few pixels when the whole effect fills the screen.
PARTICLE_SHARE = 1 / 300

# Per-instance custom data, in order. Material parameters of these names stand in
# on a mesh that has none.
INSTANCE_DATA = {
    "track": {"Clip": 0, "TimeOffset": 0, "Speed": 1, "Mode": 0},
    "previous": {"PreviousClip": 0, "PreviousTimeOffset": 0, "PreviousSpeed": 1, "PreviousMode": 0},
    "fade": {"FadeStart": 0, "FadeSeconds": 0},
}

# A Custom node is the body of a function, and only C++ can add an include folder.
# So this node ends its function, declares the decoder, and opens another.
DECLARATIONS = "#ifndef VATBAKE_INCLUDED\nreturn 0.0;\n}\n%s\nfloat VatDeclared()\n{\n#endif\nreturn 0.0;"

editing = unreal.MaterialEditingLibrary
library = unreal.EditorAssetLibrary


def configured(target, **properties):
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


def import_file(file, folder, kind, name=""):
    task = configured(
        unreal.AssetImportTask(), filename=os.path.join(os.path.dirname(STEM), file),
        destination_path=folder, destination_name=name, automated=True, replace_existing=True)
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    for path in task.get_editor_property("imported_object_paths"):
        asset = unreal.load_asset(path)
        if isinstance(asset, kind):
            return asset
    raise RuntimeError("vatbake: Unreal did not import " + file)


def load_or_create(name, kind, factory):
    if library.does_asset_exist(FOLDER + "/" + name):
        return unreal.load_asset(FOLDER + "/" + name)
    return unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, FOLDER, kind, factory)


def import_pages(manifest):
    """Returns each texture by the name of its argument to VatPlay, in order."""
    formats = unreal.TextureCompressionSettings
    floats = {"f16": formats.TC_HDR, "f32": formats.TC_HDR_F32}
    pages = {}
    for role in ROLES:
        stored = manifest["textures"].get(role, {"files": []})
        for index, file in enumerate(stored["files"]):
            name = role + str(index)
            pages[name] = configured(
                import_file(file, FOLDER, unreal.Texture2D, "T_%s_%s" % (NAME, name)),
                # First, since changing the group may reset the other settings.
                lod_group=unreal.TextureGroup.TEXTUREGROUP_16_BIT_DATA,
                compression_settings=floats.get(stored["encoding"], formats.TC_VECTOR_DISPLACEMENTMAP),
                srgb=False, flip_green_channel=False, never_stream=True, virtual_texture_streaming=False,
                mip_gen_settings=unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
                filter=unreal.TextureFilter.TF_NEAREST)
    return pages


def animated_bounds(manifest):
    """Returns the lowest and highest corner over all clips, in Unreal's space."""
    def corner(pick, side):
        return [CENTIMETRES * pick(clip["bounds"][side][axis] for clip in manifest["clips"]) for axis in (0, 2, 1)]
    return corner(min, "min"), corner(max, "max")


def import_mesh(manifest, margin):
    mesh = import_file(manifest["mesh"], FOLDER + "/Mesh", unreal.StaticMesh)
    editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    editor.set_nanite_settings(mesh, configured(editor.get_nanite_settings(mesh), enabled=False), True)
    editor.set_lod_build_settings(mesh, 0, configured(
        editor.get_lod_build_settings(mesh, 0), use_full_precision_u_vs=True, generate_lightmap_u_vs=False,
        remove_degenerates=False, recompute_normals=False, use_high_precision_tangent_basis=True))
    # The box includes any earlier extension.
    configured(mesh, negative_bounds_extension=unreal.Vector(), positive_bounds_extension=unreal.Vector())
    box = mesh.get_bounding_box()
    low, high = animated_bounds(manifest)

    def excess(larger, smaller):
        return unreal.Vector(*(max(a - b, 0.0) + margin for a, b in zip(larger, smaller)))

    return configured(
        mesh, negative_bounds_extension=excess((box.min.x, box.min.y, box.min.z), low),
        positive_bounds_extension=excess(high, (box.max.x, box.max.y, box.max.z)))


class Graph:
    """Builds a material. A pin is a node and the name of one of its outputs."""

    def __init__(self, material):
        self.material = material
        editing.delete_all_material_expressions(material)

    def node(self, kind, wires=None, **properties):
        node = editing.create_material_expression(self.material, getattr(unreal, "MaterialExpression" + kind))
        configured(node, **properties)
        for name, (source, output) in (wires or {}).items():
            if not editing.connect_material_expressions(source, output, node, name):
                raise RuntimeError("vatbake: cannot connect input '%s' of a %s node" % (name, kind))
        return node, ""

    def custom(self, code, size, wires, outputs=None):
        def kind(size):
            return getattr(unreal.CustomMaterialOutputType, "CMOT_FLOAT%d" % size)
        return self.node(
            "Custom", wires, output_type=kind(size),
            inputs=[configured(unreal.CustomInput(), input_name=name) for name in wires],
            additional_outputs=[configured(unreal.CustomOutput(), output_name=name, output_type=kind(size))
                                for name, size in (outputs or {}).items()],
            code=code)

    def transform(self, pin, source, target):
        return self.node(
            "Transform", {"": pin},
            transform_source_type=getattr(unreal.MaterialVectorCoordTransformSource, "TRANSFORMSOURCE_" + source),
            transform_type=getattr(unreal.MaterialVectorCoordTransform, "TRANSFORM_" + target))

    def interpolate(self, pin):
        return self.node("VertexInterpolator", {"": pin})

    def output(self, name, pin):
        if not editing.connect_material_property(*pin, getattr(unreal.MaterialProperty, "MP_" + name)):
            raise RuntimeError("vatbake: cannot connect " + name)


def instance_data(graph):
    pins, index = {}, 0
    for argument, defaults in INSTANCE_DATA.items():
        parts = {}
        for name, value in defaults.items():
            default = graph.node("ScalarParameter", parameter_name=name, default_value=value)
            parts[name] = graph.node("PerInstanceCustomData", {"": default}, data_index=index)
            index += 1
        pins[argument] = graph.custom("return float%d(%s);" % (len(parts), ", ".join(parts)), len(parts), parts)
    return pins


def player_node(graph, manifest, pages):
    """Returns the Custom node that calls VatPlay."""
    wires = {
        "position": graph.node("PreSkinnedPosition"),
        "normal": graph.node("PreSkinnedNormal"),
        "tangent": graph.transform(graph.node("VertexTangentWS"), "WORLD", "INSTANCE"),
    }
    for name in manifest["joints"] + manifest["weights"] if manifest["kind"] == "bone" else [manifest["lookup"]]:
        index = int(name[len("TEXCOORD_"):])
        wires["uv%d" % index] = graph.node("TextureCoordinate", coordinate_index=index)
    wires.update(instance_data(graph), clock=graph.node("Time"))
    for name, texture in pages.items():
        wires[name] = graph.node(
            "TextureObject", texture=texture, sampler_type=unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_COLOR)
    outputs = {"outNormal": 3, "outTangent": 3, "outSpare": 1, "outAge": 1}
    code = "return VatPlay(%s);" % ", ".join([*wires, *outputs])
    with open(STEM + ".ush", encoding="utf-8") as file:
        wires["declarations"] = graph.custom(DECLARATIONS % file.read(), 1, {})
    return graph.custom(code, 3, wires, outputs)[0]


def shade_mesh(graph, player, flat):
    configured(graph.material, tangent_space_normal=False)
    graph.output("WORLD_POSITION_OFFSET", graph.transform((player, ""), "INSTANCE", "WORLD"))
    if flat:
        graph.output("NORMAL", graph.custom(
            "float3 n = normalize(cross(ddy(place), ddx(place)));\nreturn dot(n, eye) < 0.0 ? -n : n;", 3,
            {"place": graph.node("WorldPosition"), "eye": graph.node("CameraVectorWS")}))
    else:
        graph.output("NORMAL", graph.interpolate(graph.transform((player, "outNormal"), "INSTANCE", "WORLD")))
    graph.output("BASE_COLOR", graph.node("Multiply", {
        "A": graph.node("VectorParameter", parameter_name="BaseColorFactor", default_value=unreal.LinearColor(1, 1, 1, 1)),
        "B": graph.node("TextureSampleParameter2D", parameter_name="BaseColorTexture",
                        texture=unreal.load_asset("/Engine/EngineResources/WhiteSquareTexture")),
    }))


def shade_particles(graph, player, size):
    configured(graph.material, two_sided=True, blend_mode=unreal.BlendMode.BLEND_ADDITIVE,
               shading_model=unreal.MaterialShadingModel.MSM_UNLIT)
    uv = graph.node("TextureCoordinate", coordinate_index=0)
    corner = graph.custom("return float3(uv.x - 0.5, 0.5 - uv.y, 0.0) * size;", 3, {
        "uv": uv, "size": graph.node("ScalarParameter", parameter_name="ParticleSize", default_value=size)})
    graph.output("WORLD_POSITION_OFFSET", graph.node("Add", {
        "A": graph.transform((player, ""), "INSTANCE", "WORLD"), "B": graph.transform(corner, "CAMERA", "WORLD")}))
    graph.output("EMISSIVE_COLOR", graph.custom(
        "return color.rgb * (1.0 - age) * saturate(1.0 - 2.0 * length(uv - 0.5));", 3, {
            "color": graph.node("VectorParameter", parameter_name="Color", default_value=unreal.LinearColor(1, 0.6, 0.3, 1)),
            "age": graph.interpolate((player, "outAge")), "uv": uv}))


def assign_materials(mesh, material):
    """Gives each slot an instance of the material, with the imported base color."""
    for index, slot in enumerate(mesh.get_editor_property("static_materials")):
        source = slot.get_editor_property("material_interface")
        instance = load_or_create(
            "MI_%s_%d" % (NAME, index), unreal.MaterialInstanceConstant, unreal.MaterialInstanceConstantFactoryNew())
        editing.set_material_instance_parent(instance, material)
        if isinstance(source, unreal.MaterialInstanceConstant) and source != instance:
            for kind, name in (("vector", "BaseColorFactor"), ("texture", "BaseColorTexture")):
                if name in map(str, getattr(editing, "get_%s_parameter_names" % kind)(source)):
                    value = getattr(editing, "get_material_instance_%s_parameter_value" % kind)(source, name)
                    getattr(editing, "set_material_instance_%s_parameter_value" % kind)(instance, name, value)
        mesh.set_material(index, instance)


def main():
    with open(STEM + ".json", encoding="utf-8") as file:
        manifest = json.load(file)
    material = load_or_create("M_" + NAME, unreal.Material, unreal.MaterialFactoryNew())
    graph = Graph(configured(material, used_with_instanced_static_meshes=True))
    player = player_node(graph, manifest, import_pages(manifest))
    particle_size = 0.0
    if manifest["kind"] == "particles":
        particle_size = sum((a - b) ** 2 for a, b in zip(*animated_bounds(manifest))) ** 0.5 * PARTICLE_SHARE
        shade_particles(graph, player, particle_size)
    else:
        shade_mesh(graph, player, manifest["kind"] == "vertex" and "normal" not in manifest["textures"])
    editing.layout_material_expressions(material)
    editing.recompile_material(material)
    assign_materials(import_mesh(manifest, particle_size), material)
    library.save_directory(FOLDER)
    for index, clip in enumerate(manifest["clips"]):
        unreal.log("vatbake: clip %d is %r" % (index, clip["name"]))


main()
