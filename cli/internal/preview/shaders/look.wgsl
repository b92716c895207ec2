// Draws each slot of an effect as one instance of a strip, as the web players do.

// The Go twin is lookRecord.
struct Look {
	tint: vec3<f32>,
	// The width of the widest particle, in the bake's units.
	size: f32,
}

@group(0) @binding(11) var<uniform> look: Look;
@group(0) @binding(12) var spriteMap: texture_2d<f32>;
@group(0) @binding(13) var smoothly: sampler;

// A card narrower than this many pixels would flicker as it crossed them.
const NARROWEST: f32 = 2.0;

struct Card {
	@builtin(position) clip: vec4<f32>,
	@location(0) uv: vec2<f32>,
	@location(1) color: vec4<f32>,
}

@vertex
fn card(@builtin(vertex_index) n: u32, @builtin(instance_index) number: u32) -> Card {
	let cursor = vatCursor(members[0].clip, members[0].seconds, VAT_ONCE);
	let held = vatSampleParticle(vatLookup(i32(number)), VatCursor(loaded(cursor.frame), loaded(cursor.next), cursor.blend));
	let center = view.camera * vec4<f32>(toStage(held.position), 1.0);
	// From here on, lengths are in pixels.
	let width = held.width * look.size / VAT_WIDEST * view.shrink * view.focal / center.w;
	let motion = (view.camera * vec4<f32>(held.velocity * view.shrink, 0.0)).xy / view.pixel / center.w;
	let drawn = select(0.0, max(width, NARROWEST), width > 0.0);
	let corner = stripCorner(n);
	let offset = vatCardOffset(corner, drawn, held.angle, motion) * view.pixel * center.w;
	// A widened card is thinned, to cover as much.
	let extra = length(motion) * VAT_STRETCH;
	let share = width * (width + extra) / max(drawn * (drawn + extra), 1.0);
	return Card(center + vec4<f32>(offset, 0.0, 0.0), vatCardUV(corner, held.age), held.color * vec4<f32>(look.tint, share));
}

// Light that is multiplied by alpha is added where it hides nothing.
@fragment
fn paint(pixel: Card) -> @location(0) vec4<f32> {
	let color = pixel.color * textureSample(spriteMap, smoothly, pixel.uv);
	return vec4<f32>(color.rgb * color.a, select(color.a, 0.0, VAT_ADDITIVE));
}
