// Plays evenly spaced frames of vertices, bones or particles.

VatVertex vatSkin(VatPages pages, VatInput mesh, int frame) {
	float4 x = (float4)0.0;
	float4 y = (float4)0.0;
	float4 z = (float4)0.0;
	// Importers may round the weights, which must still sum to 1.
	float4 weights = mesh.weights / max(dot(mesh.weights, (float4)1.0), 1e-6);
	for (int i = 0; i < 4; i++) {
		if (weights[i] != 0.0) {
			float2 lookup = vatLookup(int(mesh.joints[i] + 0.5));
			x += weights[i] * vatTexel(pages, VAT_BONE, frame, lookup, 3, 0);
			y += weights[i] * vatTexel(pages, VAT_BONE, frame, lookup, 3, 1);
			z += weights[i] * vatTexel(pages, VAT_BONE, frame, lookup, 3, 2);
		}
	}
	float3x3 rows = float3x3(x.xyz, y.xyz, z.xyz);
	float3x3 cofactors = float3x3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
	// Cofactors times the determinant's sign point as the inverse transpose does.
	float side = dot(x.xyz, cofactors[0]) < 0.0 ? -1.0 : 1.0;
	float3 position = mul(rows, mesh.position) + VAT_BIAS + VAT_SCALE * float3(x.w, y.w, z.w);
	float3 normal = vatUnit(side * mul(cofactors, mesh.normal), mesh.normal);
	VatVertex result = {position, normal, vatUnit(mul(rows, mesh.tangent), mesh.tangent), 0.0, 0.0};
	return result;
}

// The vertex on one overall frame.
VatVertex vatFrame(VatPages pages, VatInput mesh, int frame) {
	if (VAT_HAS_BONES) {
		return vatSkin(pages, mesh, frame);
	}
	VatVertex result = {vatStoredPosition(pages, frame, mesh.lookup), mesh.normal, mesh.tangent, 0.0, 0.0};
	if (VAT_RELATIVE) {
		result.position += mesh.position;
	}
	if (VAT_NORMAL_ENCODING != VAT_NONE) {
		float4 texel = vatTexel(pages, VAT_NORMAL, frame, mesh.lookup, 1, 0);
		result.normal = vatDirection(VAT_NORMAL_ENCODING, texel);
		if (VAT_HAS_SPARE) {
			result.spare = VAT_NORMAL_ENCODING == VAT_OCT8 ? texel.b : texel.a;
		}
	}
	if (VAT_TANGENT_ENCODING != VAT_NONE) {
		result.tangent = vatDirection(VAT_TANGENT_ENCODING, vatTexel(pages, VAT_TANGENT, frame, mesh.lookup, 1, 0));
	}
	if (VAT_HAS_AGE) {
		result.age = vatTexel(pages, VAT_AGE, frame, mesh.lookup, 1, 0).r;
	}
	return result;
}

VatVertex vatMix(VatVertex a, VatVertex b, float share) {
	VatVertex result = {
		lerp(a.position, b.position, share),
		vatUnit(lerp(a.normal, b.normal, share), a.normal),
		vatUnit(lerp(a.tangent, b.tangent, share), a.tangent),
		lerp(a.spare, b.spare, share),
		lerp(a.age, b.age, share)};
	return result;
}

// The vertex at a moment. A particle about to jump waits on its earlier frame.
VatVertex vatSample(VatPages pages, VatInput mesh, VatCursor cursor) {
	float share = cursor.blend;
	if (VAT_HAS_AGE) {
		share *= step(vatTexel(pages, VAT_AGE, cursor.next, mesh.lookup, 1, 0).g, 0.5);
	}
	return vatMix(vatFrame(pages, mesh, cursor.frame), vatFrame(pages, mesh, cursor.next), share);
}

// Fade runs from 0, all of the first moment, to 1, all of the second.
VatVertex vatCrossfade(VatPages pages, VatInput mesh, VatCursor first, VatCursor second, float fade) {
	VatVertex result = vatSample(pages, mesh, first);
	if (fade > 0.0) {
		result = vatMix(result, vatSample(pages, mesh, second), min(fade, 1.0));
	}
	return result;
}
