//go:build cgo && amd64 && !nodraco

package draco

import (
	"fmt"
	"os"
	"syscall"
)

// limitMemory lets this process take so many more bytes. It does its best: a decode needs no limit.
func limitMemory(more int) {
	var limit syscall.Rlimit
	var other, dataPages int
	usage, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(usage), &other, &other, &other, &other, &other, &dataPages); err == nil && syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(uint64(dataPages*os.Getpagesize()+more), limit.Max)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
	}
}
