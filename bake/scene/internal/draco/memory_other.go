//go:build cgo && amd64 && !linux && draco && !nodraco

package draco

func limitMemory(int) {}
