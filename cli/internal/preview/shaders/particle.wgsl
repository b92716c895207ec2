// Gives sprite.wgsl a stored particle: its position, and its share of the
// longest life.
fn particle(number: u32) -> Spark {
	var mesh = VatInput();
	mesh.lookup = vatLookup(i32(number));
	let moved = play(mesh, members[0]);
	return Spark(moved.position, moved.age, vec3<f32>(1.0), 1.0);
}
