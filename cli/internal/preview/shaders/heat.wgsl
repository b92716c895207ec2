// Paints a surface by its distance from the reference.

// The Go twin is heatRecord.
struct HeatScale {
	// The distance at the hot end of the ramp, and the decades below it.
	top: f32,
	decades: f32,
}

@group(0) @binding(17) var<uniform> heatScale: HeatScale;
// x, y and z for each Vertex.number.
@group(0) @binding(18) var<storage, read> truth: array<f32>;
@group(0) @binding(19) var ramp: texture_2d<f32>;
@group(0) @binding(20) var smoothly: sampler;

fn measure(number: u32, decoded: vec3<f32>) -> f32 {
	let first = 3u * number;
	return length((decoded - vec3<f32>(truth[first], truth[first + 1u], truth[first + 2u])) / heatScale.top);
}

fn paint(base: vec3<f32>, measured: f32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
	let level = 1.0 + log2(max(measured, 1e-30)) / log2(10.0) / heatScale.decades;
	// Only surfaces that turn away darken, so the colours still match the legend.
	let form = mix(0.55, 1.0, smoothstep(0.0, 0.7, dot(normal, normalize(view.eye - position))));
	return textureSampleLevel(ramp, smoothly, vec2<f32>(level, 0.5), 0.0).rgb * form;
}
