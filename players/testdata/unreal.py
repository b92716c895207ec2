"""Stands in for Unreal's Python module, and runs the script named by argv[1].

It knows none of Unreal's rules. It prints what the script made, as JSON.
"""

import json
import os
import runpy
import sys
import types
from unittest import mock

made = []


class Object:
    def __init__(self, *arguments):
        self.properties = {"class": type(self).__name__}
        self.arguments = arguments

    def set_editor_property(self, name, value):
        self.properties[name] = value

    def get_editor_property(self, name):
        return self.properties[name]


class StaticMesh(Object):
    def get_bounding_box(self):
        origin = types.SimpleNamespace(x=0, y=0, z=0)
        return types.SimpleNamespace(min=origin, max=origin)

    def set_material(self, index, material):
        self.properties["material"] = material


class Module(mock.MagicMock):
    def _get_child_mock(self, **keywords):
        name = keywords.get("name", "")
        if name.startswith(("Custom", "MaterialExpression", "MaterialInstanceConstant")) and not name.endswith("Type"):
            return mock.MagicMock(side_effect=lambda: Object(), **keywords)
        return mock.MagicMock(**keywords)


def import_tasks(tasks):
    for task in tasks:
        file = task.get_editor_property("filename")
        os.stat(file)
        asset = StaticMesh() if file.endswith(".glb") else Object()
        asset.properties.update(file=os.path.basename(file), static_materials=[slot])
        made.append(asset)
        task.set_editor_property("imported_object_paths", [asset])


def create_node(material, kind):
    made.append(kind())
    return made[-1]


def connect(source, output, target, name):
    inputs = [pin.properties["input_name"] for pin in target.properties.get("inputs", [])]
    return "code" not in target.properties or name in inputs


def describe(value):
    if isinstance(value, Object):
        return value.properties
    return value._extract_mock_name().split(".")[-1]


unreal = sys.modules["unreal"] = Module()
unreal.AssetImportTask = unreal.Texture2D = unreal.MaterialInstanceConstant = Object
unreal.StaticMesh = StaticMesh
unreal.Vector = lambda *axes: axes
unreal.load_asset = lambda asset: Object() if isinstance(asset, str) else asset
unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks = import_tasks
unreal.MaterialEditingLibrary.create_material_expression = create_node
unreal.MaterialEditingLibrary.connect_material_expressions = connect
slot = Object()
slot.set_editor_property("material_interface", Object())
runpy.run_path(sys.argv[1])
json.dump(made, sys.stdout, default=describe)
