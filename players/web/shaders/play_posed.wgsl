fn play(mesh: VatInput, number: u32) -> VatVertex {
	return vatPlayPosed(mesh, number);
}
