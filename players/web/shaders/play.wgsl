// For a rig, the player puts vatPlayPosed in the place of this function, unless
// it or the decoder has been edited.
fn play(mesh: VatInput, number: u32) -> VatVertex {
	let one = instances[number];
	return vatPlayTracks(mesh, one.track, one.previous, one.fade.xy, scene.clock);
}
