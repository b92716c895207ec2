// Where a matrix of the palette starts in its copy, a texture with 256 to a row. On a
// software adapter a texel loads several times as fast as four floats of a buffer.
fn palette_texel(index: u32) -> vec2<u32> {
    return vec2(3u * (index & 255u), index >> 8u);
}
