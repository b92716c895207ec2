package rig

import (
	"os"
	"strconv"

	"github.com/vatbake/vatbake/bake/internal/draft"
)

func tune(name string, v float64) float64 {
	if f, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return f
	}
	return v
}

func isCompact(s draft.Settings) bool {
	return s.Compress != "none" && (s.Engine == "three" || s.Engine == "babylon" || s.Engine == "webgpu")
}
