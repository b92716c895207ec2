// Plays the members of a shot through the decoder.

// The Go twin is memberRecord.
struct Member {
	place: vec2<f32>,
	// The cosine and sine of a turn about Y.
	turn: vec2<f32>,
	clip: i32,
	seconds: f32,
}

@group(0) @binding(9) var<storage, read> members: array<Member>;
// The layer of the texture arrays that holds each loaded page.
@group(0) @binding(10) var<storage, read> layers: array<i32>;

// The number that an overall frame has in the texture arrays.
fn loaded(frame: i32) -> i32 {
	if (VAT_HAS_TOPOLOGY) {
		// Each of its pages is in the layer of its own number.
		return frame;
	}
	let page = frame / VAT_FRAMES_PER_PAGE;
	return frame + (layers[page] - page) * VAT_FRAMES_PER_PAGE;
}

fn play(mesh: VatInput, member: Member) -> VatVertex {
	// The host has wrapped the time, since it must know which pages to load.
	let cursor = vatCursor(member.clip, member.seconds, VAT_ONCE);
	return vatSample(mesh, VatCursor(loaded(cursor.frame), loaded(cursor.next), cursor.blend));
}
