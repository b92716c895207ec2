// Plays evenly spaced frames of vertices, bones or particles.

VatVertex vatSkin(VatInput mesh, int frame) {
	vec4 x = vec4(0.0);
	vec4 y = vec4(0.0);
	vec4 z = vec4(0.0);
	// Importers may round the weights, which must still sum to 1.
	vec4 weights = mesh.weights / max(dot(mesh.weights, vec4(1.0)), 1e-6);
	for (int i = 0; i < 4; i++) {
		if (weights[i] != 0.0) {
			vec2 lookup = vatLookup(int(mesh.joints[i] + 0.5));
			x += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 0);
			y += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 1);
			z += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 2);
		}
	}
	// Multiplying from the left treats the columns of these as rows.
	mat3 rows = mat3(x.xyz, y.xyz, z.xyz);
	mat3 cofactors = mat3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
	// Cofactors times the determinant's sign point as the inverse transpose does.
	float side = dot(x.xyz, cofactors[0]) < 0.0 ? -1.0 : 1.0;
	vec3 position = mesh.position * rows + VAT_BIAS + VAT_SCALE * vec3(x.w, y.w, z.w);
	vec3 normal = vatUnit(side * (mesh.normal * cofactors), mesh.normal);
	return VatVertex(position, normal, vatUnit(mesh.tangent * rows, mesh.tangent), 0.0, 0.0);
}

// The vertex on one overall frame.
VatVertex vatFrame(VatInput mesh, int frame) {
	if (VAT_HAS_BONES) {
		return vatSkin(mesh, frame);
	}
	VatVertex result = VatVertex(vatStoredPosition(frame, mesh.lookup), mesh.normal, mesh.tangent, 0.0, 0.0);
	if (VAT_RELATIVE) {
		result.position += mesh.position;
	}
	if (VAT_NORMAL_ENCODING != VAT_NONE) {
		vec4 texel = vatTexel(VAT_NORMAL, frame, mesh.lookup, 1, 0);
		result.normal = vatDirection(VAT_NORMAL_ENCODING, texel);
		if (VAT_HAS_SPARE) {
			result.spare = VAT_NORMAL_ENCODING == VAT_OCT8 ? texel.b : texel.a;
		}
	}
	if (VAT_TANGENT_ENCODING != VAT_NONE) {
		result.tangent = vatDirection(VAT_TANGENT_ENCODING, vatTexel(VAT_TANGENT, frame, mesh.lookup, 1, 0));
	}
	if (VAT_HAS_AGE) {
		result.age = vatTexel(VAT_AGE, frame, mesh.lookup, 1, 0).r;
	}
	return result;
}

VatVertex vatMix(VatVertex a, VatVertex b, float share) {
	return VatVertex(
		mix(a.position, b.position, share),
		vatUnit(mix(a.normal, b.normal, share), a.normal),
		vatUnit(mix(a.tangent, b.tangent, share), a.tangent),
		mix(a.spare, b.spare, share),
		mix(a.age, b.age, share));
}

// The vertex at a moment. A particle about to jump waits on its earlier frame.
VatVertex vatSample(VatInput mesh, VatCursor cursor) {
	float share = cursor.blend;
	if (VAT_HAS_AGE) {
		share *= step(vatTexel(VAT_AGE, cursor.next, mesh.lookup, 1, 0).g, 0.5);
	}
	return vatMix(vatFrame(mesh, cursor.frame), vatFrame(mesh, cursor.next), share);
}

// Fade runs from 0, all of the first moment, to 1, all of the second.
VatVertex vatCrossfade(VatInput mesh, VatCursor first, VatCursor second, float fade) {
	VatVertex result = vatSample(mesh, first);
	if (fade > 0.0) {
		result = vatMix(result, vatSample(mesh, second), min(fade, 1.0));
	}
	return result;
}
