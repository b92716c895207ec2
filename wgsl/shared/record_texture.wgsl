// Where a record of so many texels starts in a texture with 256 records to a row. On a
// software adapter a texel loads several times as fast as four words of a buffer.
fn record_texel(index: u32, texels: u32) -> vec2<u32> {
    return vec2(texels * (index & 255u), index >> 8u);
}
