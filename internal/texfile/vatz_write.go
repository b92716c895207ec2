package texfile

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// vatzStripBytes is more than other containers need, since a block has to
// hold many frames before its lanes repay their terms.
const vatzStripBytes = 4 << 20

// vatzEncoder writes each strip as one block.
type vatzEncoder struct {
	format      Format
	compression Compression
	frameRows   int
}

func (e *vatzEncoder) encode(strip *Strip, rows Rows) error {
	if rows.Count*rows.Bytes() > maxBlockBytes {
		return fmt.Errorf("%d rows are more than one block holds", rows.Count)
	}
	var best []byte
	for _, lanes := range e.laneCounts(rows) {
		packed, err := e.pack(gather(rows, lanes), rows.Count)
		if err != nil {
			return err
		}
		if best == nil || len(packed) < len(best) {
			best = packed
		}
	}
	strip.data = append(strip.data, best...)
	return nil
}

// laneCounts returns the lengths of line that are worth a try. Where frames are few,
// a texel or a sample may follow its neighbour, and one long line takes no changes.
func (e *vatzEncoder) laneCounts(rows Rows) []int {
	const manyFrames = 16
	frames, texel := rows.Count/e.frameRows, rows.Channels
	frame, all := e.frameRows*rows.Width*texel, rows.Count*rows.Width*texel
	switch {
	case rows.Count%e.frameRows != 0 || frames == 1:
		return []int{texel, 1, all}
	case frames < manyFrames:
		return []int{frame, texel, 1, all}
	}
	return []int{frame}
}

// gather takes the changes of rows, read as lines of so many samples.
func gather(rows Rows, lanes int) *block {
	size := rows.Sample.Bytes()
	b := newBlock(rows.Sample, lanes, rows.Count*rows.Bytes()/size/lanes)
	previous, lane, line := make([]int32, lanes), 0, 0
	for y := range rows.Count {
		for at, end := y*rows.Stride, y*rows.Stride+rows.Bytes(); at < end; at += size {
			value := b.ordered(int32(rows.sampleAt(at)))
			b.changes[lane*b.lines+line], previous[lane] = b.wrap(value-previous[lane]), value
			if lane++; lane == lanes {
				lane, line = 0, line+1
			}
		}
	}
	return b
}

// pack returns a block as it is stored.
func (e *vatzEncoder) pack(b *block, rows int) ([]byte, error) {
	predictors := make([][]term, b.lanes)
	if e.compression == Best {
		predictors = fitPredictors(b)
	}
	terms := slices.Concat(predictors...)
	plain := make([]byte, b.lanes+termBytes*len(terms)+b.sample.Bytes()*len(b.changes))
	termPlanes, planes := plain[b.lanes:], plain[b.lanes+termBytes*len(terms):]
	for i, t := range terms {
		for plane, value := range [termBytes]byte{byte(t.back), byte(t.back >> 8), byte(t.up), byte(t.weight), byte(t.weight >> 8)} {
			termPlanes[plane*len(terms)+i] = value
		}
	}
	for lane, terms := range predictors {
		plain[lane] = byte(len(terms))
		for line, change := range b.lane(lane) {
			miss := b.wrap(change - b.predict(terms, lane, line))
			zigzag := miss<<1 ^ miss>>31
			for at := lane*b.lines + line; at < len(planes); at, zigzag = at+len(b.changes), zigzag>>8 {
				planes[at] = byte(zigzag)
			}
		}
	}
	packed := append(appendWords(nil, uint32(rows), uint32(b.lanes), uint32(len(terms)), 0), zlibHeader...)
	packed, err := appendDeflated(packed, plain, e.compression, true)
	packed = binary.BigEndian.AppendUint32(packed, updateAdler(emptyAdler, plain))
	little.PutUint32(packed[blockHeadBytes-4:], uint32(len(packed)-blockHeadBytes))
	return packed, err
}

func (e *vatzEncoder) appended(*Strip, int64) {}

func (e *vatzEncoder) head(int64) []byte {
	return appendWords([]byte(vatzMagic), vkFormats[e.format.Sample], uint32(e.format.Width), uint32(e.format.Height))
}

func (e *vatzEncoder) tail() []byte { return nil }
