// Plays evenly spaced frames of vertices, bones or particles.

fn vatSkin(mesh: VatInput, frame: i32) -> VatVertex {
	var x = vec4<f32>(0.0);
	var y = vec4<f32>(0.0);
	var z = vec4<f32>(0.0);
	// Importers may round the weights, which must still sum to 1.
	let weights = mesh.weights / max(dot(mesh.weights, vec4<f32>(1.0)), 1e-6);
	for (var i = 0; i < 4; i++) {
		if (weights[i] != 0.0) {
			let lookup = vatLookup(i32(mesh.joints[i] + 0.5));
			x += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 0);
			y += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 1);
			z += weights[i] * vatTexel(VAT_BONE, frame, lookup, 3, 2);
		}
	}
	// Multiplying from the left treats the columns of these as rows.
	let rows = mat3x3<f32>(x.xyz, y.xyz, z.xyz);
	let cofactors = mat3x3<f32>(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
	// Cofactors times the determinant's sign point as the inverse transpose does.
	let side = select(1.0, -1.0, dot(x.xyz, cofactors[0]) < 0.0);
	let position = mesh.position * rows + VAT_BIAS + VAT_SCALE * vec3<f32>(x.w, y.w, z.w);
	let normal = vatUnit(side * (mesh.normal * cofactors), mesh.normal);
	return VatVertex(position, normal, vatUnit(mesh.tangent * rows, mesh.tangent), 0.0, 0.0);
}

// The vertex on one overall frame.
fn vatFrame(mesh: VatInput, frame: i32) -> VatVertex {
	if (VAT_HAS_BONES) {
		return vatSkin(mesh, frame);
	}
	var result = VatVertex(vatStoredPosition(frame, mesh.lookup), mesh.normal, mesh.tangent, 0.0, 0.0);
	if (VAT_RELATIVE) {
		result.position += mesh.position;
	}
	if (VAT_NORMAL_ENCODING != VAT_NONE) {
		let texel = vatTexel(VAT_NORMAL, frame, mesh.lookup, 1, 0);
		result.normal = vatDirection(VAT_NORMAL_ENCODING, texel);
		if (VAT_HAS_SPARE) {
			result.spare = select(texel.a, texel.b, VAT_NORMAL_ENCODING == VAT_OCT8);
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

fn vatMix(a: VatVertex, b: VatVertex, share: f32) -> VatVertex {
	return VatVertex(
		mix(a.position, b.position, share),
		vatUnit(mix(a.normal, b.normal, share), a.normal),
		vatUnit(mix(a.tangent, b.tangent, share), a.tangent),
		mix(a.spare, b.spare, share),
		mix(a.age, b.age, share));
}

// The vertex at a moment. A particle about to jump waits on its earlier frame.
fn vatSample(mesh: VatInput, cursor: VatCursor) -> VatVertex {
	var share = cursor.blend;
	if (VAT_HAS_AGE) {
		share *= step(vatTexel(VAT_AGE, cursor.next, mesh.lookup, 1, 0).g, 0.5);
	}
	return vatMix(vatFrame(mesh, cursor.frame), vatFrame(mesh, cursor.next), share);
}

// Fade runs from 0, all of the first moment, to 1, all of the second.
fn vatCrossfade(mesh: VatInput, first: VatCursor, second: VatCursor, fade: f32) -> VatVertex {
	var result = vatSample(mesh, first);
	if (fade > 0.0) {
		result = vatMix(result, vatSample(mesh, second), min(fade, 1.0));
	}
	return result;
}
