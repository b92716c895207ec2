//go:build !amd64

package texfile

func subtractBlocks(_, _, _ []byte) int { return 0 }

func predictBlocks(_, _, _ []byte) int { return 0 }

func adlerBlocks(_, _ *uint64, _ []byte) int { return 0 }
