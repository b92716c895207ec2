// Plays a rig bake, as docs/format-rig.md specifies it. Every loop has a bound that
// the table cannot change, so a damaged one does not hang the GPU.

// A joint takes a point p to place + rotation * stretch * (p - pivot). Each row of a
// matrix here holds a column, so vectors multiply from the left.
struct VatJoint {
	float4 rotation;
	float3x3 stretch;
	float3 pivot;
	float3 place;
};

float4 vatTable(VatPages pages, int n) {
	int row = int(uint(n) / uint(VAT_TABLE_WIDTH));
	int page = int(uint(row) / uint(VAT_TABLE_ROWS_PER_PAGE));
	return vatFetch(pages, VAT_TABLE, page, int2(n - row * VAT_TABLE_WIDTH, row - page * VAT_TABLE_ROWS_PER_PAGE));
}

// Numbers i and i + 1 of a section, which mostly share a texel.
float2 vatPair(VatPages pages, int section, int i) {
	float4 texel = vatTable(pages, section + (i >> 2));
	if ((i & 3) == 3) {
		return float2(texel.w, vatTable(pages, section + (i >> 2) + 1).x);
	}
	return float2(texel[i & 3], texel[(i + 1) & 3]);
}

VatCursor vatFind(VatPages pages, int clipIndex, float seconds) {
	float4 entry = VAT_CLIPS[clipIndex];
	float2 cells = vatTable(pages, VAT_TABLE_CLIPS + clipIndex).xy;
	// Rounding must not put the very time of a jump in the cell before it.
	float phase = entry.z > 0.0 ? seconds / entry.z * 1.0000004 : 0.0;
	int2 span = int2(vatPair(pages, VAT_TABLE_CELLS, int(cells.x + min(floor(phase * cells.y), cells.y - 1.0))));
	[loop] for (int i = 0; i < 20 && span.x < span.y; i++) {
		int middle = (span.x + span.y + 1) >> 1;
		if (vatTable(pages, VAT_TABLE_TIMES + (middle >> 2))[middle & 3] <= seconds) {
			span.x = middle;
		} else {
			span.y = middle - 1;
		}
	}
	float2 times = vatPair(pages, VAT_TABLE_TIMES, span.x);
	int next = min(span.x + 1, int(entry.x + entry.y) - 1);
	bool blends = next > span.x && times.y > times.x;
	VatCursor result = {span.x, next, blends ? clamp((seconds - times.x) / (times.y - times.x), 0.0, 1.0) : 0.0};
	return result;
}

// Mode is VAT_AS_BAKED, VAT_LOOP or VAT_ONCE; time is seconds into the clip.
// With no pages to search, it returns -1, the clip and the seconds, for vatFound.
VatCursor vatCursor(int clipIndex, float time, int mode) {
	int number = clamp(clipIndex, 0, VAT_CLIP_COUNT - 1);
	float4 entry = VAT_CLIPS[number];
	bool loops = entry.z > 0.0 && (mode == VAT_LOOP || (mode == VAT_AS_BAKED && entry.w > 0.5));
	float laps = loops ? floor(time / entry.z) : 0.0;
	VatCursor result = {-1, number, clamp(time - laps * entry.z, 0.0, entry.z)};
	return result;
}

VatCursor vatFound(VatPages pages, VatCursor cursor) {
	if (cursor.frame < 0) {
		cursor = vatFind(pages, cursor.next, cursor.blend);
	}
	return cursor;
}

float4 vatStored(VatPages pages, int frame, int element, int k) {
	int row = VAT_ROWS_PER_FRAME > 1 ? int(uint(element) / uint(VAT_WIDTH)) : 0;
	int page = int(uint(frame) / uint(VAT_FRAMES_PER_PAGE));
	int top = (frame - page * VAT_FRAMES_PER_PAGE) * VAT_ROWS_PER_FRAME;
	return vatFetch(pages, VAT_RIG, page, int2(2 * (element - row * VAT_WIDTH) + k, top + row));
}

// Texel k of an element at a moment.
float4 vatValue(VatPages pages, VatCursor cursor, int element, int k) {
	float4 stored = lerp(vatStored(pages, cursor.frame, element, k), vatStored(pages, cursor.next, element, k), cursor.blend);
	return vatTable(pages, 4 * element + 2 * k) + vatTable(pages, 4 * element + 2 * k + 1) * stored;
}

VatJoint vatJoint(VatPages pages, VatCursor cursor, int joint) {
	float4 pivot = vatTable(pages, VAT_TABLE_JOINTS + 2 * joint);
	float4 place = vatValue(pages, cursor, joint, 1);
	float4 a = float4(0.0, 0.0, 0.0, place.w);
	float4 b = float4(0.0, 0.0, 0.0, place.w);
	if (VAT_HAS_STRETCH && pivot.w >= 0.0) {
		a = vatValue(pages, cursor, int(pivot.w), 0);
		b = vatValue(pages, cursor, int(pivot.w), 1);
	}
	float3x3 stretch = float3x3(float3(place.w, a.z, b.y), float3(a.x, a.w, b.z), float3(a.y, b.x, b.w));
	VatJoint result = {normalize(vatValue(pages, cursor, joint, 0)), stretch, pivot.xyz, place.xyz};
	return result;
}

// A joint's rotation and stretch as one matrix.
float3x3 vatLinear(VatJoint joint) {
	float4 q = joint.rotation;
	float3 d = 2.0 * q.xyz;
	float3x3 rotation = float3x3(
		float3(1.0 - d.y * q.y - d.z * q.z, d.x * q.y + d.z * q.w, d.x * q.z - d.y * q.w),
		float3(d.x * q.y - d.z * q.w, 1.0 - d.x * q.x - d.z * q.z, d.y * q.z + d.x * q.w),
		float3(d.x * q.z + d.y * q.w, d.y * q.z - d.x * q.w, 1.0 - d.x * q.x - d.y * q.y));
	if (VAT_HAS_STRETCH) {
		return mul(joint.stretch, rotation);
	}
	return rotation * joint.stretch[0].x;
}

float3 vatTurn(float4 q, float3 v) {
	return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

float4 vatCompose(float4 outer, float4 inner) {
	return float4(outer.w * inner.xyz + inner.w * outer.xyz + cross(outer.xyz, inner.xyz), outer.w * inner.w - dot(outer.xyz, inner.xyz));
}

// A GPU's sin and acos may be off by 5e-4, which a chain of joints would add up.
float4 vatSlerp(float4 a, float4 b, float share) {
	float4 nearer = dot(a, b) < 0.0 ? -b : b;
	float2 shares = float2(1.0 - share, share);
	float2 angles = shares * 2.0 * atan2(length(a - nearer), length(a + nearer));
	float2 s = angles * angles;
	// The series of sin(x) / x, good to 4e-8 up to a right angle.
	float2 weights = shares * (1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0 * (1.0 - s / 72.0 * (1.0 - s / 110.0)))));
	return normalize(weights.x * a + weights.y * nearer);
}

// The same joint, with its hinge for a pivot.
VatJoint vatHinged(VatPages pages, VatCursor cursor, int joint, float3 hinge) {
	VatJoint plain = vatJoint(pages, cursor, joint);
	VatJoint result = {plain.rotation, plain.stretch, hinge, plain.place + vatTurn(plain.rotation, mul(hinge - plain.pivot, plain.stretch))};
	return result;
}

VatJoint vatRelative(VatJoint joint, VatJoint parent) {
	float4 back = float4(-parent.rotation.xyz, parent.rotation.w);
	VatJoint result = {vatCompose(back, joint.rotation), joint.stretch, joint.pivot, vatTurn(back, joint.place - parent.place)};
	return result;
}

// Blends a joint and each of its ancestors as their parents see them.
VatJoint vatFadedJoint(VatPages pages, VatCursor first, VatCursor second, float share, int joint) {
	float4 hinge = vatTable(pages, VAT_TABLE_JOINTS + 2 * joint + 1);
	VatJoint a = vatHinged(pages, first, joint, hinge.xyz);
	VatJoint b = vatHinged(pages, second, joint, hinge.xyz);
	VatJoint world = {float4(0.0, 0.0, 0.0, 1.0), a.stretch * (1.0 - share) + b.stretch * share, hinge.xyz, (float3)0.0};
	VatJoint result = world;
	[loop] for (int i = 0; i <= 64; i++) {
		int parent = int(hinge.w);
		VatJoint aParent = world;
		VatJoint bParent = world;
		if (parent >= 0) {
			hinge = vatTable(pages, VAT_TABLE_JOINTS + 2 * parent + 1);
			aParent = vatHinged(pages, first, parent, hinge.xyz);
			bParent = vatHinged(pages, second, parent, hinge.xyz);
		}
		a = vatRelative(a, aParent);
		b = vatRelative(b, bParent);
		float4 rotation = vatSlerp(a.rotation, b.rotation, share);
		result.rotation = vatCompose(rotation, result.rotation);
		result.place = lerp(a.place, b.place, share) + vatTurn(rotation, result.place);
		if (parent < 0) {
			break;
		}
		a = aParent;
		b = bParent;
	}
	return result;
}

// Adds the morph offsets that start at a texel of the table.
VatInput vatMorph(VatPages pages, VatInput mesh, VatCursor first, VatCursor second, float share, int start, int morphs) {
	VatInput result = mesh;
	float4 weights = (float4)0.0;
	int held = -1;
	[loop] for (int i = 0; i < min(morphs, VAT_MORPH_SLOTS); i++) {
		int at = start + i * VAT_MORPH_TEXELS;
		float4 offset = vatTable(pages, at);
		int slot = int(offset.w);
		if ((slot >> 2) != held) {
			held = slot >> 2;
			weights = vatValue(pages, first, VAT_FIRST_MORPH + (held >> 1), held & 1);
			[branch] if (share > 0.0) {
				weights = lerp(weights, vatValue(pages, second, VAT_FIRST_MORPH + (held >> 1), held & 1), share);
			}
		}
		float weight = weights[slot & 3];
		result.position += weight * offset.xyz;
		if (VAT_MORPH_TEXELS > 1) {
			result.normal += weight * vatTable(pages, at + 1).xyz;
		}
		if (VAT_MORPH_TEXELS > 2) {
			result.tangent += weight * vatTable(pages, at + 2).xyz;
		}
	}
	return result;
}

// Only a share above 0 reads the second moment, the hinges and the parents.
VatVertex vatPose(VatPages pages, VatInput mesh, VatCursor first, VatCursor second, float share) {
	first = vatFound(pages, first);
	[branch] if (share > 0.0) {
		second = vatFound(pages, second);
	}
	int record = int(mesh.lookup.y + 0.5) * VAT_TABLE_WIDTH + int(mesh.lookup.x + 0.5);
	float4 pairs = vatTable(pages, record);
	int influences = min(int(pairs.x), 64);
	VatInput morphed = vatMorph(pages, mesh, first, second, share, record + 1 + (influences >> 1), int(pairs.y));
	float3 position = (float3)0.0;
	float3x3 m = (float3x3)0.0;
	[loop] for (int i = 1; i <= influences; i++) {
		float2 influence = pairs.zw;
		if ((i & 1) == 0) {
			pairs = vatTable(pages, record + (i >> 1));
			influence = pairs.xy;
		}
		VatJoint joint;
		[branch] if (share > 0.0) {
			joint = vatFadedJoint(pages, first, second, share, int(influence.x));
		} else {
			joint = vatJoint(pages, first, int(influence.x));
		}
		float3x3 turned = vatLinear(joint);
		position += influence.y * (joint.place + mul(morphed.position - joint.pivot, turned));
		m += turned * influence.y;
	}
	float3x3 cofactors = float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
	float side = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
	float3 normal = vatUnit(side * mul(morphed.normal, cofactors), mesh.normal);
	VatVertex result = {position, normal, vatUnit(mul(morphed.tangent, m), mesh.tangent), 0.0, 0.0};
	return result;
}

// The vertex at a moment.
VatVertex vatSample(VatPages pages, VatInput mesh, VatCursor cursor) {
	return vatPose(pages, mesh, cursor, cursor, 0.0);
}

// The vertex on one overall frame.
VatVertex vatFrame(VatPages pages, VatInput mesh, int frame) {
	VatCursor cursor = {frame, frame, 0.0};
	return vatSample(pages, mesh, cursor);
}

// Fade runs from 0, all of the first moment, to 1, all of the second.
VatVertex vatCrossfade(VatPages pages, VatInput mesh, VatCursor first, VatCursor second, float fade) {
	VatCursor shown = first;
	if (fade >= 1.0) {
		shown = second;
	}
	return vatPose(pages, mesh, shown, second, fade < 1.0 ? fade : 0.0);
}
