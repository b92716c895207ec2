package texfile

import (
	"encoding/binary"
	"math"
	"slices"
)

// Numbers from the OpenEXR file layout.
const (
	exrMagic   = "\x76\x2f\x31\x01"
	exrVersion = 2

	exrHalf  = 1
	exrFloat = 2

	exrUncompressed = 0
	exrZIPS         = 2 // zlib, one row a chunk
	exrZIP          = 3 // zlib, exrZIPRows a chunk
	exrZIPRows      = 16

	exrOffsetBytes = 8 // an entry of the table of chunks
	exrChunkHead   = 8 // a chunk's first row and size
)

// exrChannels lists the channels in the file's order, which is alphabetical.
func exrChannels(count int) string { return "ABGR"[4-count:] }

// exrEncoder writes a single-part scanline file with one row a chunk.
type exrEncoder struct {
	format      Format
	compression Compression
	table       []byte
}

func (e *exrEncoder) encode(strip *Strip, rows Rows) error {
	strip.data = slices.Grow(strip.data, rows.Count*(exrChunkHead+rows.Bytes()))
	for y := range rows.Count {
		start := len(strip.data)
		strip.rowStarts = append(strip.rowStarts, start)
		strip.data = little.AppendUint32(strip.data, uint32(strip.firstRow+y))
		strip.data = little.AppendUint32(strip.data, 0)
		if err := e.appendRow(strip, rows.Row(y)); err != nil {
			return err
		}
		little.PutUint32(strip.data[start+4:], uint32(len(strip.data)-start-exrChunkHead))
	}
	return nil
}

// appendRow compresses a row if that shrinks it. Readers tell by the size.
func (e *exrEncoder) appendRow(strip *Strip, row []byte) error {
	if e.compression != None {
		strip.scratch = resize(strip.scratch, len(row))
		exrPredict(strip.scratch, row)
		data, err := appendDeflated(append(strip.data, zlibHeader...), strip.scratch, e.compression, true)
		if err != nil {
			return err
		}
		data = binary.BigEndian.AppendUint32(data, updateAdler(emptyAdler, strip.scratch))
		if len(data)-len(strip.data) < len(row) {
			strip.data = data
			return nil
		}
	}
	strip.data = append(strip.data, row...)
	return nil
}

func (e *exrEncoder) appended(strip *Strip, offset int64) {
	for _, start := range strip.rowStarts {
		e.table = little.AppendUint64(e.table, uint64(offset)+uint64(start))
	}
}

func (e *exrEncoder) head(int64) []byte {
	head := little.AppendUint32([]byte(exrMagic), exrVersion)
	attribute := func(name, kind string, value []byte) {
		head = append(head, name+"\x00"+kind+"\x00"...)
		head = append(little.AppendUint32(head, uint32(len(value))), value...)
	}
	compression := byte(exrZIPS)
	if e.compression == None {
		compression = exrUncompressed
	}
	window := appendWords(nil, 0, 0, uint32(e.format.Width-1), uint32(e.format.Height-1))
	one := appendWords(nil, math.Float32bits(1))
	attribute("channels", "chlist", e.channelList())
	attribute("compression", "compression", []byte{compression})
	attribute("dataWindow", "box2i", window)
	attribute("displayWindow", "box2i", window)
	attribute("lineOrder", "lineOrder", []byte{0}) // top row first
	attribute("pixelAspectRatio", "float", one)
	attribute("screenWindowCenter", "v2f", appendWords(nil, 0, 0))
	attribute("screenWindowWidth", "float", one)
	head = append(append(head, 0), e.table...)
	return append(head, make([]byte, e.format.Height*exrOffsetBytes-len(e.table))...)
}

func (e *exrEncoder) channelList() []byte {
	sample := uint32(exrHalf)
	if e.format.Sample == Float {
		sample = exrFloat
	}
	var list []byte
	for _, name := range []byte(exrChannels(e.format.Channels)) {
		// After the type: a flag for lossy codecs, and the x and y sampling.
		list = appendWords(append(list, name, 0), sample, 0, 1, 1)
	}
	return append(list, 0)
}

func (e *exrEncoder) tail() []byte { return nil }

func appendWords(dst []byte, words ...uint32) []byte {
	for _, word := range words {
		dst = little.AppendUint32(dst, word)
	}
	return dst
}

// exrPredict prepares src, of even length, for zlib as the format demands: its
// even bytes, then its odd ones, each as 128 plus the step from the one before.
func exrPredict(dst, src []byte) {
	even, odd := dst[:len(src)/2], dst[len(src)/2:]
	even[0], odd[0] = src[0], (src[1]-src[len(src)-2])^0x80
	done := 2 + predictBlocks(even[1:], odd[1:], src)
	lastEven, lastOdd := uint64(src[done-2]), uint64(src[done-1])
	src, even, odd = src[done:], even[done/2:], odd[done/2:]
	for len(src) >= 16 && len(even) >= 8 && len(odd) >= 8 {
		first, second := little.Uint64(src), little.Uint64(src[8:])
		evens := gatherEven(first) | gatherEven(second)<<32
		odds := gatherEven(first>>8) | gatherEven(second>>8)<<32
		little.PutUint64(even, subtractBytes(evens, evens<<8|lastEven)^topBits)
		little.PutUint64(odd, subtractBytes(odds, odds<<8|lastOdd)^topBits)
		lastEven, lastOdd = evens>>56, odds>>56
		src, even, odd = src[16:], even[8:], odd[8:]
	}
	for i := range even {
		even[i], odd[i] = (src[2*i]-byte(lastEven))^0x80, (src[2*i+1]-byte(lastOdd))^0x80
		lastEven, lastOdd = uint64(src[2*i]), uint64(src[2*i+1])
	}
}
