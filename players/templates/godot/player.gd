extends MultiMeshInstance3D
## Written by vatbake. Plays the bake beside this file on a crowd.
##
## The instances start on a grid, at different clips and times. Move them with
## multimesh.set_instance_transform(), and change their clips with play().

enum Mode { AS_BAKED, LOOP, ONCE }

## Instances in one row of the texture that holds their tracks.
const ROW := 1024
## The material properties that the shader has under the same names.
const LOOK := [
	"albedo_color", "albedo_texture", "normal_texture", "normal_scale", "roughness_texture", "roughness",
	"metallic", "emission", "emission_texture", "emission_operator", "emission_energy_multiplier",
	"alpha_scissor_threshold", "uv1_scale", "uv1_offset",
]

## Read once, when the node is ready.
@export_range(1, 10000, 1, "or_greater") var count := 1
## Scales the clock of the whole crowd; 0 pauses it.
@export var time_scale := 1.0

## Seconds played.
var clock := 0.0
## The bake's manifest. A clip's number is its place in manifest.clips.
var manifest: Dictionary
## One for each surface of the mesh.
var materials: Array[ShaderMaterial] = []

var _stem := _find_stem()
var _tracks: Image
var _track_texture: ImageTexture
var _tracks_changed := false
var _shaders := {}


func _ready() -> void:
	manifest = load(_stem + ".json").data
	_tracks = Image.create(3 * mini(count, ROW), ceili(float(count) / ROW), false, Image.FORMAT_RGBAF)
	_track_texture = ImageTexture.create_from_image(_tracks)
	var bounds := _animated_bounds()
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = _load_mesh(bounds)
	multimesh.instance_count = count
	var side := ceili(sqrt(count))
	var spacing := maxf(bounds.size.x, bounds.size.z)
	for instance in count:
		var cell := Vector3(instance % side, 0, floori(float(instance) / side)) - Vector3(side - 1, 0, side - 1) / 2
		multimesh.set_instance_transform(instance, Transform3D(Basis(), cell * spacing))
		var clip: int = instance % manifest.clips.size()
		# Steps of the golden ratio spread the phases evenly.
		play(instance, clip, Mode.LOOP, 0.0, fmod(instance * 0.618034, 1.0) * manifest.clips[clip].duration)


func _process(delta: float) -> void:
	clock += delta * time_scale
	for material in materials:
		material.set_shader_parameter("vat_clock", clock)
	if _tracks_changed:
		_track_texture.update(_tracks)
		_tracks_changed = false


## Returns the number of the first clip with this name, or -1.
func find_clip(clip_name: String) -> int:
	return manifest.clips.map(func(clip): return clip.name).find(clip_name)


## Starts a clip at `time` seconds, fading from the instance's last over `fade` seconds.
func play(instance: int, clip: int, mode := Mode.AS_BAKED, fade := 0.0, time := 0.0, speed := 1.0) -> void:
	if instance < 0 or instance >= multimesh.instance_count or clip < 0 or clip >= manifest.clips.size():
		push_error("vatbake: there is no instance %d or no clip %d" % [instance, clip])
		return
	var x := instance % ROW * 3
	var y := floori(float(instance) / ROW)
	_tracks.set_pixel(x + 1, y, _tracks.get_pixel(x, y))
	_tracks.set_pixel(x, y, Color(clip, time - clock * speed, speed, mode))
	_tracks.set_pixel(x + 2, y, Color(clock, fade, 0, 0))
	_tracks_changed = true


# This file's path less ".gd", also when another script extends it.
func _find_stem() -> String:
	var script: Script = get_script()
	while script.get_base_script():
		script = script.get_base_script()
	return script.resource_path.get_basename()


func _load_beside(file: String) -> Resource:
	return load(_stem.get_base_dir().path_join(file))


func _animated_bounds() -> AABB:
	var corners: Array[Vector3] = []
	for clip in manifest.clips:
		for corner in [clip.bounds["min"], clip.bounds["max"]]:
			corners.append(Vector3(corner[0], corner[1], corner[2]))
	var bounds := AABB(corners[0], Vector3.ZERO)
	for corner in corners:
		bounds = bounds.expand(corner)
	return bounds


func _load_mesh(bounds: AABB) -> ArrayMesh:
	var scene: Node = _load_beside(manifest.mesh).instantiate()
	var holder: Node = scene if scene is MeshInstance3D else scene.find_children("*", "MeshInstance3D", true, false)[0]
	var mesh: ArrayMesh = holder.mesh.duplicate()
	scene.free()
	var particle_size := bounds.size.length() / 300 if manifest.kind == "particles" else 0.0
	# Culling knows nothing of what the vertex shader does.
	mesh.custom_aabb = bounds.grow(particle_size)
	var has_normals: bool = manifest.kind == "bone" or manifest.textures.has("normal")
	for surface in mesh.get_surface_count():
		var flat := not (has_normals and mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_NORMAL)
		var material := _convert_material(mesh.surface_get_material(surface) as BaseMaterial3D, flat)
		material.set_shader_parameter("particle_size", particle_size)
		mesh.surface_set_material(surface, material)
		materials.append(material)
	return mesh


func _convert_material(source: BaseMaterial3D, flat: bool) -> ShaderMaterial:
	if source == null:
		source = StandardMaterial3D.new()
	var material := ShaderMaterial.new()
	material.shader = _shader_with({
		FLAT = flat,
		NORMAL_MAPPED = source.normal_enabled,
		DOUBLE_SIDED = source.cull_mode == BaseMaterial3D.CULL_DISABLED,
		MASKED = source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
		BLENDED = source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
	})
	for property in LOOK:
		material.set_shader_parameter(property, source.get(property))
	for role in manifest.textures:
		var files: Array = manifest.textures[role].files
		for page in files.size():
			material.set_shader_parameter("vat_%s%d" % [role, page], _load_beside(files[page]))
	material.set_shader_parameter("vat_instances", _track_texture)
	return material


func _shader_with(features: Dictionary) -> Shader:
	var defines := ""
	for feature in features:
		if features[feature]:
			defines += "#define %s\n" % feature
	if not _shaders.has(defines):
		_shaders[defines] = Shader.new()
		_shaders[defines].code = defines + load(_stem + ".gdshader").code
	return _shaders[defines]
