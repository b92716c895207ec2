// Plays frames that each have their own triangles. A vertex of the mesh is a corner,
// and frames are never blended.

// Texel n of the index, as whole numbers.
int4 vatIndex(VatPages pages, int n) {
	int row = n / VAT_INDEX_WIDTH;
	int page = row / VAT_INDEX_ROWS_PER_PAGE;
	float4 texel = vatFetch(pages, VAT_INDEX, page, int2(n - row * VAT_INDEX_WIDTH, row - page * VAT_INDEX_ROWS_PER_PAGE));
	return int4(texel * 65535.0 + 0.5);
}

// A VatVertex has no place for the UV and the linear colour of a corner, so playing one leaves them here.
static float2 vatCornerUV = float2(0.0, 0.0);
static float4 vatCornerColor = float4(1.0, 1.0, 1.0, 1.0);

void vatPaint(int4 texel) {
	float4 color = float4(int4(texel.z, texel.z >> 8, texel.w, texel.w >> 8) & 255) / 255.0;
	float3 curved = pow((color.rgb + 0.055) / 1.055, float3(2.4, 2.4, 2.4));
	vatCornerUV = VAT_UVS.xy + VAT_UVS.zw * float2(texel.xy) / 65535.0;
	vatCornerColor = float4(lerp(color.rgb / 12.92, curved, step(0.04045, color.rgb)), color.a);
}

// The corner on one overall frame. Those that the frame does not need meet in one point.
VatVertex vatFrame(VatPages pages, VatInput mesh, int frame) {
	VatVertex result = {VAT_BIAS, float3(0.0, 1.0, 0.0), mesh.tangent, 0.0, 0.0};
	int corner = int(mesh.lookup.x + 0.5) + 2048 * int(mesh.lookup.y + 0.5);
	int face = corner / 3;
	int4 counts = vatIndex(pages, 2 * frame + 1);
	if (face < counts.z + 65536 * counts.w) {
		int4 firsts = vatIndex(pages, 2 * frame);
		int4 corners = vatIndex(pages, VAT_FIRST_TRIANGLE + firsts.z + 65536 * firsts.w + face);
		int k = corner - 3 * face;
		int low = k == 0 ? corners.x : (k == 1 ? corners.y : corners.z);
		int number = firsts.x + low + 65536 * (firsts.y + ((corners.w >> (5 * k)) & 31));
		if (VAT_FIRST_PAINT > 0) {
			vatPaint(vatIndex(pages, VAT_FIRST_PAINT + number));
		}
		float2 cell = vatLookup(number);
		// Each row of vertices is laid out as a frame of its own.
		float2 column = float2(cell.x, 0.0);
		result.position = vatStoredPosition(pages, int(cell.y), column);
		if (VAT_NORMAL_ENCODING != VAT_NONE) {
			result.normal = vatDirection(VAT_NORMAL_ENCODING, vatTexel(pages, VAT_NORMAL, int(cell.y), column, 1, 0));
		}
	}
	return result;
}

int vatNearest(VatCursor cursor) {
	return cursor.blend < 0.5 ? cursor.frame : cursor.next;
}

// The corner at a moment.
VatVertex vatSample(VatPages pages, VatInput mesh, VatCursor cursor) {
	return vatFrame(pages, mesh, vatNearest(cursor));
}

// A fade cuts from the first moment to the second half way.
VatVertex vatCrossfade(VatPages pages, VatInput mesh, VatCursor first, VatCursor second, float fade) {
	return vatFrame(pages, mesh, fade > 0.5 ? vatNearest(second) : vatNearest(first));
}
