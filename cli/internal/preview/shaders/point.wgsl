// Gives sprite.wgsl the point in a slot. It keeps its light for all its life.
fn particle(number: u32) -> Spark {
	let cursor = vatCursor(members[0].clip, members[0].seconds, VAT_ONCE);
	let held = vatSamplePoint(vatLookup(i32(number)), VatCursor(loaded(cursor.frame), loaded(cursor.next), cursor.blend));
	return Spark(held.position, 0.0, held.color.rgb * held.color.a, held.width);
}
