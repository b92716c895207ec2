// A host with compute can do once for each instance of a rig what vatPlayTracks
// does for each vertex. Before it draws, it stores vatPosePart(part, ...) at
// instance * VAT_POSE_PARTS + part in this buffer. Its vertices then call vatPlayPosed.
@group(1) @binding(2) var<storage, read> vat_poses: array<mat3x4<f32>>;

// A part holds the three rows of a joint's matrix. After the joints, it holds eight morph weights.
const VAT_POSE_PARTS: i32 = VAT_JOINTS + VAT_MORPH_SLOTS / 8;

fn vatPosePart(part: i32, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> mat3x4<f32> {
	var now = vatMoments(track, previous, fade, clock);
	if (now.fade >= 1.0) {
		now = VatMoments(now.second, now.second, 0.0);
	}
	if (part >= VAT_JOINTS) {
		let texel = 2 * (part - VAT_JOINTS);
		return mat3x4<f32>(vatWeights(now.first, now.second, now.fade, texel), vatWeights(now.first, now.second, now.fade, texel + 1), vec4<f32>(0.0));
	}
	let joint = vatShownJoint(now.first, now.second, now.fade, part);
	let turned = vatLinear(joint);
	return transpose(mat4x3<f32>(turned[0], turned[1], turned[2], joint.place - turned * joint.pivot));
}

fn vatPlayPosed(mesh: VatInput, instance: u32) -> VatVertex {
	let pose = i32(instance) * VAT_POSE_PARTS;
	let record = vatRecord(mesh.lookup);
	let head = vatTable(record);
	let influences = min(i32(head.x), 64);
	var rows = vat_poses[pose + i32(head.z)] * head.w;
	for (var i = 1; i <= (influences >> 1u); i++) {
		let pairs = vatTable(record + i);
		rows = rows + vat_poses[pose + i32(pairs.x)] * pairs.y + vat_poses[pose + i32(pairs.z)] * pairs.w;
	}
	var morphed = mesh;
	for (var i = 0; i < min(i32(head.y), VAT_MORPH_SLOTS); i++) {
		let at = record + 1 + (influences >> 1u) + i * VAT_MORPH_TEXELS;
		let offset = vatTable(at);
		let slot = i32(offset.w);
		morphed = vatAddOffsets(morphed, at, offset.xyz, vat_poses[pose + VAT_JOINTS + (slot >> 3u)][(slot >> 2u) & 1][slot & 3]);
	}
	let columns = transpose(rows);
	return vatSkinned(mesh, morphed, columns * vec4<f32>(morphed.position, 1.0), mat3x3<f32>(columns[0], columns[1], columns[2]));
}
