// Plays a rig bake, as docs/format-rig.md specifies it. Every loop has a bound that
// the table cannot change, so a damaged one does not hang the GPU.

// A joint takes a point p to place + rotation * stretch * (p - pivot).
struct VatJoint {
	rotation: vec4<f32>,
	stretch: mat3x3<f32>,
	pivot: vec3<f32>,
	place: vec3<f32>,
}

fn vatTable(n: i32) -> vec4<f32> {
	let row = i32(u32(n) / u32(VAT_TABLE_WIDTH));
	let page = i32(u32(row) / u32(VAT_TABLE_ROWS_PER_PAGE));
	return vatFetch(VAT_TABLE, page, vec2<i32>(n - row * VAT_TABLE_WIDTH, row - page * VAT_TABLE_ROWS_PER_PAGE));
}

// Numbers i and i + 1 of a section, which mostly share a texel.
fn vatPair(section: i32, i: i32) -> vec2<f32> {
	let texel = vatTable(section + (i >> 2u));
	if ((i & 3) == 3) {
		return vec2<f32>(texel.w, vatTable(section + (i >> 2u) + 1).x);
	}
	return vec2<f32>(texel[i & 3], texel[(i + 1) & 3]);
}

fn vatFind(clip: i32, seconds: f32) -> VatCursor {
	let entry = VAT_CLIPS[clip];
	let cells = vatTable(VAT_TABLE_CLIPS + clip).xy;
	// Rounding must not put the very time of a jump in the cell before it.
	let phase = select(0.0, seconds / entry.z * 1.0000004, entry.z > 0.0);
	var span = vec2<i32>(vatPair(VAT_TABLE_CELLS, i32(cells.x + min(floor(phase * cells.y), cells.y - 1.0))));
	for (var i = 0; i < 20 && span.x < span.y; i++) {
		let middle = (span.x + span.y + 1) >> 1u;
		if (vatTable(VAT_TABLE_TIMES + (middle >> 2u))[middle & 3] <= seconds) {
			span.x = middle;
		} else {
			span.y = middle - 1;
		}
	}
	let times = vatPair(VAT_TABLE_TIMES, span.x);
	let next = min(span.x + 1, i32(entry.x + entry.y) - 1);
	let blends = next > span.x && times.y > times.x;
	return VatCursor(span.x, next, select(0.0, clamp((seconds - times.x) / (times.y - times.x), 0.0, 1.0), blends));
}

// Mode is VAT_AS_BAKED, VAT_LOOP or VAT_ONCE; time is seconds into the clip.
fn vatCursor(clip: i32, time: f32, mode: i32) -> VatCursor {
	let number = clamp(clip, 0, VAT_CLIP_COUNT - 1);
	let entry = VAT_CLIPS[number];
	let loops = entry.z > 0.0 && (mode == VAT_LOOP || (mode == VAT_AS_BAKED && entry.w > 0.5));
	let laps = select(0.0, floor(time / entry.z), loops);
	return vatFind(number, clamp(time - laps * entry.z, 0.0, entry.z));
}

fn vatStored(frame: i32, element: i32, k: i32) -> vec4<f32> {
	let row = select(0, i32(u32(element) / u32(VAT_WIDTH)), VAT_ROWS_PER_FRAME > 1);
	let page = i32(u32(frame) / u32(VAT_FRAMES_PER_PAGE));
	let top = (frame - page * VAT_FRAMES_PER_PAGE) * VAT_ROWS_PER_FRAME;
	return vatFetch(VAT_RIG, page, vec2<i32>(2 * (element - row * VAT_WIDTH) + k, top + row));
}

// Texel k of an element at a moment.
fn vatValue(cursor: VatCursor, element: i32, k: i32) -> vec4<f32> {
	let stored = mix(vatStored(cursor.frame, element, k), vatStored(cursor.next, element, k), cursor.blend);
	return vatTable(4 * element + 2 * k) + vatTable(4 * element + 2 * k + 1) * stored;
}

fn vatJoint(cursor: VatCursor, joint: i32) -> VatJoint {
	let pivot = vatTable(VAT_TABLE_JOINTS + 2 * joint);
	let place = vatValue(cursor, joint, 1);
	var a = vec4<f32>(0.0, 0.0, 0.0, place.w);
	var b = vec4<f32>(0.0, 0.0, 0.0, place.w);
	if (VAT_HAS_STRETCH && pivot.w >= 0.0) {
		a = vatValue(cursor, i32(pivot.w), 0);
		b = vatValue(cursor, i32(pivot.w), 1);
	}
	let stretch = mat3x3<f32>(vec3<f32>(place.w, a.z, b.y), vec3<f32>(a.x, a.w, b.z), vec3<f32>(a.y, b.x, b.w));
	return VatJoint(normalize(vatValue(cursor, joint, 0)), stretch, pivot.xyz, place.xyz);
}

// A joint's rotation and stretch as one matrix.
fn vatLinear(joint: VatJoint) -> mat3x3<f32> {
	let q = joint.rotation;
	let d = 2.0 * q.xyz;
	let rotation = mat3x3<f32>(
		vec3<f32>(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w),
		vec3<f32>(d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w),
		vec3<f32>(d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y));
	if (VAT_HAS_STRETCH) {
		return rotation * joint.stretch;
	}
	return rotation * joint.stretch[0].x;
}

fn vatTurn(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
	return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn vatCompose(outer: vec4<f32>, inner: vec4<f32>) -> vec4<f32> {
	return vec4<f32>(outer.w * inner.xyz + inner.w * outer.xyz + cross(outer.xyz, inner.xyz), outer.w * inner.w - dot(outer.xyz, inner.xyz));
}

// A GPU's sin and acos may be off by 5e-4, which a chain of joints would add up.
fn vatSlerp(a: vec4<f32>, b: vec4<f32>, share: f32) -> vec4<f32> {
	let nearer = select(b, -b, dot(a, b) < 0.0);
	let shares = vec2<f32>(1.0 - share, share);
	let angles = shares * 2.0 * atan2(length(a - nearer), length(a + nearer));
	let s = angles * angles;
	// The series of sin(x) / x, good to 4e-8 up to a right angle.
	let weights = shares * (1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0 * (1.0 - s / 72.0 * (1.0 - s / 110.0)))));
	return normalize(weights.x * a + weights.y * nearer);
}

// The same joint, with its hinge for a pivot.
fn vatHinged(cursor: VatCursor, joint: i32, hinge: vec3<f32>) -> VatJoint {
	let plain = vatJoint(cursor, joint);
	return VatJoint(plain.rotation, plain.stretch, hinge, plain.place + vatTurn(plain.rotation, plain.stretch * (hinge - plain.pivot)));
}

fn vatRelative(joint: VatJoint, parent: VatJoint) -> VatJoint {
	let back = vec4<f32>(-parent.rotation.xyz, parent.rotation.w);
	return VatJoint(vatCompose(back, joint.rotation), joint.stretch, joint.pivot, vatTurn(back, joint.place - parent.place));
}

// Blends a joint and each of its ancestors as their parents see them.
fn vatFadedJoint(first: VatCursor, second: VatCursor, share: f32, joint: i32) -> VatJoint {
	var hinge = vatTable(VAT_TABLE_JOINTS + 2 * joint + 1);
	var a = vatHinged(first, joint, hinge.xyz);
	var b = vatHinged(second, joint, hinge.xyz);
	let world = VatJoint(vec4<f32>(0.0, 0.0, 0.0, 1.0), a.stretch * (1.0 - share) + b.stretch * share, hinge.xyz, vec3<f32>(0.0));
	var result = world;
	for (var i = 0; i <= 64; i++) {
		let parent = i32(hinge.w);
		var aParent = world;
		var bParent = world;
		if (parent >= 0) {
			hinge = vatTable(VAT_TABLE_JOINTS + 2 * parent + 1);
			aParent = vatHinged(first, parent, hinge.xyz);
			bParent = vatHinged(second, parent, hinge.xyz);
		}
		a = vatRelative(a, aParent);
		b = vatRelative(b, bParent);
		let rotation = vatSlerp(a.rotation, b.rotation, share);
		result.rotation = vatCompose(rotation, result.rotation);
		result.place = mix(a.place, b.place, share) + vatTurn(rotation, result.place);
		if (parent < 0) {
			break;
		}
		a = aParent;
		b = bParent;
	}
	return result;
}

fn vatShownJoint(first: VatCursor, second: VatCursor, share: f32, joint: i32) -> VatJoint {
	if (share > 0.0) {
		return vatFadedJoint(first, second, share, joint);
	}
	return vatJoint(first, joint);
}

// The weights of the four morph slots from 4 * held.
fn vatWeights(first: VatCursor, second: VatCursor, share: f32, held: i32) -> vec4<f32> {
	let element = VAT_FIRST_MORPH + (held >> 1u);
	var weights = vatValue(first, element, held & 1);
	if (share > 0.0) {
		weights = mix(weights, vatValue(second, element, held & 1), share);
	}
	return weights;
}

// Adds one morph, whose first texel the caller has read.
fn vatAddOffsets(mesh: VatInput, at: i32, offset: vec3<f32>, weight: f32) -> VatInput {
	var result = mesh;
	result.position += weight * offset;
	if (VAT_MORPH_TEXELS > 1) {
		result.normal += weight * vatTable(at + 1).xyz;
	}
	if (VAT_MORPH_TEXELS > 2) {
		result.tangent += weight * vatTable(at + 2).xyz;
	}
	return result;
}

// Adds the morph offsets that start at a texel of the table.
fn vatMorph(mesh: VatInput, first: VatCursor, second: VatCursor, share: f32, start: i32, morphs: i32) -> VatInput {
	var result = mesh;
	var weights = vec4<f32>(0.0);
	var held = -1;
	for (var i = 0; i < min(morphs, VAT_MORPH_SLOTS); i++) {
		let at = start + i * VAT_MORPH_TEXELS;
		let offset = vatTable(at);
		let slot = i32(offset.w);
		if ((slot >> 2u) != held) {
			held = slot >> 2u;
			weights = vatWeights(first, second, share, held);
		}
		result = vatAddOffsets(result, at, offset.xyz, weights[slot & 3]);
	}
	return result;
}

fn vatRecord(lookup: vec2<f32>) -> i32 {
	return i32(lookup.y + 0.5) * VAT_TABLE_WIDTH + i32(lookup.x + 0.5);
}

// Gives a skinned position its directions, from the weighted sum of its joints.
fn vatSkinned(mesh: VatInput, morphed: VatInput, position: vec3<f32>, m: mat3x3<f32>) -> VatVertex {
	let cofactors = mat3x3<f32>(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
	let side = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
	let normal = vatUnit(side * (cofactors * morphed.normal), mesh.normal);
	return VatVertex(position, normal, vatUnit(m * morphed.tangent, mesh.tangent), 0.0, 0.0);
}

// Only a share above 0 reads the second moment, the hinges and the parents.
fn vatPose(mesh: VatInput, first: VatCursor, second: VatCursor, share: f32) -> VatVertex {
	let record = vatRecord(mesh.lookup);
	var pairs = vatTable(record);
	let influences = min(i32(pairs.x), 64);
	let morphed = vatMorph(mesh, first, second, share, record + 1 + (influences >> 1u), i32(pairs.y));
	var position = vec3<f32>(0.0);
	var m = mat3x3<f32>(position, position, position);
	for (var i = 1; i <= influences; i++) {
		var influence = pairs.zw;
		if ((i & 1) == 0) {
			pairs = vatTable(record + (i >> 1u));
			influence = pairs.xy;
		}
		let joint = vatShownJoint(first, second, share, i32(influence.x));
		let turned = vatLinear(joint);
		position += influence.y * (joint.place + turned * (morphed.position - joint.pivot));
		m = m + turned * influence.y;
	}
	return vatSkinned(mesh, morphed, position, m);
}

// The vertex at a moment.
fn vatSample(mesh: VatInput, cursor: VatCursor) -> VatVertex {
	return vatPose(mesh, cursor, cursor, 0.0);
}

// The vertex on one overall frame.
fn vatFrame(mesh: VatInput, frame: i32) -> VatVertex {
	return vatSample(mesh, VatCursor(frame, frame, 0.0));
}

// Fade runs from 0, all of the first moment, to 1, all of the second.
fn vatCrossfade(mesh: VatInput, first: VatCursor, second: VatCursor, fade: f32) -> VatVertex {
	var shown = first;
	if (fade >= 1.0) {
		shown = second;
	}
	return vatPose(mesh, shown, second, select(0.0, fade, fade < 1.0));
}
