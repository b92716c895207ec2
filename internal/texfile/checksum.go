package texfile

import (
	"encoding/binary"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// combineCRC returns the CRC-32C of two runs of bytes from the CRC of each.
// Appending n bytes multiplies the first CRC by x^(8n), modulo the polynomial.
func combineCRC(first, second uint32, secondBytes int64) uint32 {
	power := uint32(1) << (31 - 8) // x^8: bit 31 is the coefficient of x^0
	for n := secondBytes; n > 0; n >>= 1 {
		if n&1 != 0 {
			first = multiplyPolynomials(first, power)
		}
		power = multiplyPolynomials(power, power)
	}
	return first ^ second
}

func multiplyPolynomials(a, b uint32) uint32 {
	var product uint32
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.Castagnoli*(b&1)
	}
	return product
}

const (
	emptyAdler   = 1
	adlerModulus = 65521
	// adlerRun bytes between reductions keep both sums far below 2^64.
	adlerRun = 1 << 20
)

// updateAdler continues an Adler-32 over p, eight bytes a step. hash/adler32
// takes one, and would be most of the cost of an uncompressed PNG.
func updateAdler(adler uint32, p []byte) uint32 {
	sum, weighted := uint64(adler&0xffff), uint64(adler>>16)
	for len(p) > 0 {
		run := p[:min(len(p), adlerRun)]
		p = p[len(run):]
		for run = run[adlerBlocks(&sum, &weighted, run):]; len(run) >= 8; run = run[8:] {
			word := binary.LittleEndian.Uint64(run)
			even := word & evenBytes
			pairs := even + word>>8&evenBytes
			// The top lane of a product is a dot product of 16-bit lanes. These
			// weigh the bytes 8, 7, ... 1.
			weighted += 8*sum + (pairs*0x0007_0005_0003_0001+even*laneSum)>>48
			sum += pairs * laneSum >> 48
		}
		for _, b := range run {
			sum += uint64(b)
			weighted += sum
		}
		sum, weighted = sum%adlerModulus, weighted%adlerModulus
	}
	return uint32(weighted<<16 | sum)
}

// combineAdler returns the Adler-32 of two runs of bytes from that of each.
func combineAdler(first, second uint32, secondBytes int64) uint32 {
	// Both started their sums at 1, and the first's bytes count once more in the
	// weighted sum for every byte of the second.
	carried := uint64(first&0xffff) + adlerModulus - 1
	sum := carried + uint64(second&0xffff)
	weighted := uint64(first>>16) + uint64(second>>16) + carried*uint64(secondBytes%adlerModulus)
	return uint32(weighted%adlerModulus<<16 | sum%adlerModulus)
}
