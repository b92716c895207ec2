package texfile

import (
	"errors"
	"fmt"
	"slices"
)

var errBadBlock = errors.New("a block has impossible sizes or terms")

// vatzDecoder holds one block, and passes over those that are skipped whole.
type vatzDecoder struct {
	window
	inflater
	format     Format
	next       int64 // the offset of the following block
	first, end int   // the rows of this one
	plain      []byte
	texels     []byte
}

func newVATZDecoder(src source) (decoder, Format, error) {
	header := make([]byte, vatzHeaderBytes-len(vatzMagic))
	if err := src.read(header, int64(len(vatzMagic))); err != nil {
		return nil, Format{}, err
	}
	sample := slices.Index(vkFormats[:], little.Uint32(header))
	if sample < 0 {
		return nil, Format{}, fmt.Errorf("VATZ sample type %d is unknown", little.Uint32(header))
	}
	format := Format{VATZ, Sample(sample), 4, int(little.Uint32(header[4:])), int(little.Uint32(header[8:]))}
	d := &vatzDecoder{window: window{source: src}, format: format, next: int64(vatzHeaderBytes)}
	return d, format, checkHolds(format, src.size, maxDeflateRatio)
}

func (d *vatzDecoder) readRow(dst []byte, y int) error {
	for y >= d.end {
		if err := d.advance(y); err != nil {
			return err
		}
	}
	copy(dst, d.texels[(y-d.first)*len(dst):])
	return nil
}

// advance moves to the next block, and unpacks it if it holds row y.
func (d *vatzDecoder) advance(y int) error {
	head, err := d.bytes(d.next, blockHeadBytes)
	if err != nil {
		return err
	}
	word := func(i int) int64 { return int64(little.Uint32(head[4*i:])) }
	rows, lanes, terms, stored := word(0), word(1), word(2), word(3)
	texelBytes, samples := rows*int64(d.format.Order().Bytes()), rows*int64(4*d.format.Width)
	plainBytes, start := lanes+termBytes*terms+texelBytes, d.next+blockHeadBytes
	if rows < 1 || rows > int64(d.format.Height-d.end) || texelBytes > maxBlockBytes ||
		lanes < 1 || samples%lanes != 0 || terms > min(maxTerms*lanes, samples) || plainBytes/maxDeflateRatio > stored {
		return errBadBlock
	}
	d.first, d.end, d.next = d.end, d.end+int(rows), start+stored
	switch {
	case d.end == d.format.Height && d.next < d.size:
		return errLeftOver
	case y >= d.end:
		return nil
	}
	stream, err := d.bytes(start, int(stored))
	if err != nil {
		return err
	}
	d.plain, d.texels = resize(d.plain, int(plainBytes)), resize(d.texels, int(texelBytes))
	if err := d.inflate(d.plain, stream); err != nil {
		return err
	}
	return d.unpack(newBlock(d.format.Sample, int(lanes), int(samples/lanes)), int(terms))
}

// unpack turns the inflated bytes into texels.
func (d *vatzDecoder) unpack(b *block, termCount int) error {
	termPlanes, planes := d.plain[b.lanes:], d.plain[b.lanes+termBytes*termCount:]
	size, used := b.sample.Bytes(), 0
	var terms []term
	for lane, count := range d.plain[:b.lanes] {
		if count > maxTerms || int(count) > termCount-used {
			return errBadBlock
		}
		for terms = terms[:0]; len(terms) < int(count); used++ {
			field := func(plane int) int { return int(termPlanes[plane*termCount+used]) }
			t := term{back: field(0) | field(1)<<8, up: field(2), weight: int16(field(3) | field(4)<<8)}
			if t.back > lane || t.up > 1 || t.back+t.up == 0 {
				return errBadBlock
			}
			terms = append(terms, t)
		}
		changes, value := b.lane(lane), int32(0)
		for line := range changes {
			var zigzag uint32
			for plane := range size {
				zigzag |= uint32(planes[plane*len(b.changes)+lane*b.lines+line]) << (8 * plane)
			}
			changes[line] = b.wrap(int32(zigzag>>1^-(zigzag&1)) + b.predict(terms, lane, line))
			value += changes[line]
			for i, bits := 0, b.ordered(value); i < size; i, bits = i+1, bits>>8 {
				d.texels[(line*b.lanes+lane)*size+i] = byte(bits)
			}
		}
	}
	if used != termCount {
		return errBadBlock
	}
	return nil
}
