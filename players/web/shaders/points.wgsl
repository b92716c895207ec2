// One instance of a four-vertex strip for each slot of each copy.
@vertex
fn vertexMain(@builtin(vertex_index) corner: u32, @builtin(instance_index) number: u32) -> Pixel {
	let copies = arrayLength(&instances);
	let one = instances[number % copies];
	let held = vatPlayPoint(vatLookup(i32(number / copies)), one.track, one.previous, one.fade.xy, scene.clock);
	let uv = vec2<f32>(f32(corner & 1u), f32(corner >> 1u)) - 0.5;
	let axes = transpose(scene.viewProjection);
	let width = held.width * scene.particleSize * length(one.model[0].xyz);
	let position = (one.model * vec4<f32>(held.position, 1.0)).xyz + (normalize(axes[0].xyz) * uv.x + normalize(axes[1].xyz) * uv.y) * width;
	return Pixel(scene.viewProjection * vec4<f32>(position, 1.0), position, vec3<f32>(0.0), uv, held.color * vec4<f32>(scene.particleColor, 1.0));
}

@fragment
fn fragmentMain(pixel: Pixel) -> @location(0) vec4<f32> {
	return vec4<f32>(pixel.color.rgb * pixel.color.a * max(1.0 - 2.0 * length(pixel.uv), 0.0), 0.0);
}
