// Plays frames that each have their own triangles. A vertex of the mesh is a corner,
// and frames are never blended.

// Texel n of the index, as whole numbers.
fn vatIndex(n: i32) -> vec4<i32> {
	let row = n / VAT_INDEX_WIDTH;
	let page = row / VAT_INDEX_ROWS_PER_PAGE;
	let texel = vatFetch(VAT_INDEX, page, vec2<i32>(n - row * VAT_INDEX_WIDTH, row - page * VAT_INDEX_ROWS_PER_PAGE));
	return vec4<i32>(texel * 65535.0 + 0.5);
}

fn vatPaint(texel: vec4<i32>) {
	let color = vec4<f32>(vec4<i32>(texel.z, texel.z >> 8u, texel.w, texel.w >> 8u) & vec4<i32>(255)) / 255.0;
	let curved = pow((color.rgb + 0.055) / 1.055, vec3<f32>(2.4));
	vatCornerUV = VAT_UVS.xy + VAT_UVS.zw * vec2<f32>(texel.xy) / 65535.0;
	vatCornerColor = vec4<f32>(select(color.rgb / 12.92, curved, color.rgb >= vec3<f32>(0.04045)), color.a);
}

// The corner on one overall frame. Those that the frame does not need meet in one point.
fn vatFrame(mesh: VatInput, frame: i32) -> VatVertex {
	var result = VatVertex(VAT_BIAS, vec3<f32>(0.0, 1.0, 0.0), mesh.tangent, 0.0, 0.0);
	let corner = i32(mesh.lookup.x + 0.5) + 2048 * i32(mesh.lookup.y + 0.5);
	let face = corner / 3;
	let counts = vatIndex(2 * frame + 1);
	if (face < counts.z + 65536 * counts.w) {
		let firsts = vatIndex(2 * frame);
		let corners = vatIndex(VAT_FIRST_TRIANGLE + firsts.z + 65536 * firsts.w + face);
		let k = corner - 3 * face;
		let number = firsts.x + corners[k] + 65536 * (firsts.y + ((corners.w >> u32(5 * k)) & 31));
		if (VAT_FIRST_PAINT > 0) {
			vatPaint(vatIndex(VAT_FIRST_PAINT + number));
		}
		let cell = vatLookup(number);
		// Each row of vertices is laid out as a frame of its own.
		let column = vec2<f32>(cell.x, 0.0);
		result.position = vatStoredPosition(i32(cell.y), column);
		if (VAT_NORMAL_ENCODING != VAT_NONE) {
			result.normal = vatDirection(VAT_NORMAL_ENCODING, vatTexel(VAT_NORMAL, i32(cell.y), column, 1, 0));
		}
	}
	return result;
}

fn vatNearest(cursor: VatCursor) -> i32 {
	return select(cursor.next, cursor.frame, cursor.blend < 0.5);
}

// The corner at a moment.
fn vatSample(mesh: VatInput, cursor: VatCursor) -> VatVertex {
	return vatFrame(mesh, vatNearest(cursor));
}

// A fade cuts from the first moment to the second half way.
fn vatCrossfade(mesh: VatInput, first: VatCursor, second: VatCursor, fade: f32) -> VatVertex {
	return vatFrame(mesh, select(vatNearest(first), vatNearest(second), fade > 0.5));
}
