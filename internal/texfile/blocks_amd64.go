package texfile

import "golang.org/x/sys/cpu"

//go:generate go run ./generate -out avx2_amd64.s -stubs stubs_amd64.go -pkg texfile

// Each function here does as many whole blocks as it can, and returns their bytes.
const blockBytes = 32

var vectorised = cpu.X86.HasAVX2

func blocksIn(bytes int) int {
	if !vectorised {
		return 0
	}
	return bytes / blockBytes
}

func subtractBlocks(dst, a, b []byte) int {
	blocks := blocksIn(min(len(dst), len(a), len(b)))
	if blocks > 0 {
		subtractAVX2(blocks, &dst[0], &a[0], &b[0])
	}
	return blocks * blockBytes
}

// predictBlocks does exrPredict for src[2:].
func predictBlocks(even, odd, src []byte) int {
	blocks := blocksIn(min(len(src)-2, 2*len(even), 2*len(odd)))
	if blocks > 0 {
		predictAVX2(blocks, &even[0], &odd[0], &src[2])
	}
	return blocks * blockBytes
}

// adlerBlocks takes at most adlerRun bytes.
func adlerBlocks(sum, weighted *uint64, run []byte) int {
	blocks := blocksIn(len(run))
	if blocks > 0 {
		var sums, earlier [4]uint64
		var within [8]uint32
		adlerAVX2(blocks, &run[0], &sums, &earlier, &within)
		*weighted += *sum * uint64(blocks*blockBytes)
		for i := range sums {
			*sum, *weighted = *sum+sums[i], *weighted+blockBytes*earlier[i]+uint64(within[2*i])+uint64(within[2*i+1])
		}
	}
	return blocks * blockBytes
}
