//go:build !amd64

package lanes

func fastest() *loops { return &plain }
