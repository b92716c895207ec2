// Gives sprite.wgsl a stored particle: its position, and its share of the
// longest life.
fn particle(number: u32) -> vec4<f32> {
	var mesh = VatInput();
	mesh.lookup = vatLookup(i32(number));
	let moved = play(mesh, members[0]);
	return vec4<f32>(moved.position, moved.age);
}
