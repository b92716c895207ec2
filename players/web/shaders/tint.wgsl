// Once an instance has a color, the player adds this for the primitives that take
// it, and renames the shader's own project.
@group(1) @binding(3) var<storage, read> vat_colors: array<vec4<f32>>;

fn project(mesh: Attributes, number: u32, projection: mat4x4<f32>) -> Pixel {
	var pixel = projectUntinted(mesh, number, projection);
	pixel.color *= vat_colors[number];
	return pixel;
}
