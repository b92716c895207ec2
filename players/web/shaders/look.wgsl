@group(2) @binding(1) var sprite: texture_2d<f32>;
@group(2) @binding(2) var spriteSampler: sampler;

// One instance of a four-vertex strip for each slot of each copy.
@vertex
fn vertexMain(@builtin(vertex_index) n: u32, @builtin(instance_index) number: u32) -> Pixel {
	let one = instances[number / u32(VAT_SLOTS)];
	let held = vatPlayParticle(vatLookup(i32(number % u32(VAT_SLOTS))), one.track, one.previous, one.fade.xy, scene.clock);
	let corner = vec2<f32>(f32(n & 1u), f32(n >> 1u)) * 2.0 - 1.0;
	let rows = transpose(scene.viewProjection);
	let axes = mat2x3<f32>(normalize(rows[0].xyz), normalize(rows[1].xyz));
	let width = held.width * scene.particleSize / VAT_WIDEST * length(one.model[0].xyz);
	let offset = vatCardOffset(corner, width, held.angle, (one.model * vec4<f32>(held.velocity, 0.0)).xyz * axes);
	let position = (one.model * vec4<f32>(held.position, 1.0)).xyz + axes * offset;
	let color = held.color * vec4<f32>(scene.particleColor, 1.0);
	return Pixel(scene.viewProjection * vec4<f32>(position, 1.0), position, vec3<f32>(0.0), vatCardUV(corner, held.age), color);
}

// Light that is multiplied by alpha is added where it hides nothing.
@fragment
fn fragmentMain(pixel: Pixel) -> @location(0) vec4<f32> {
	let color = pixel.color * textureSample(sprite, spriteSampler, pixel.uv);
	return vec4<f32>(color.rgb * color.a, select(color.a, 0.0, VAT_ADDITIVE));
}
