package bench

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/wgsl"
)

// Cache is a folder of winning shapes. Each adapter, back end and kernel has a
// file of its own, so that runs at the same time lose nothing of each other's.
type Cache string

// UserCache returns the cache in the user's cache folder. It need not exist.
func UserCache() (Cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the cache folder: %w", err)
	}
	return Cache(filepath.Join(dir, "vatbake", "workgroups")), nil
}

type cacheEntry struct {
	Adapter   string     `json:"adapter"`
	Backend   string     `json:"backend"`
	Driver    string     `json:"driver,omitempty"`
	Kernel    Kernel     `json:"kernel"`
	Shader    string     `json:"shader"`
	Workgroup wgsl.Shape `json:"workgroup"`
	Load      string     `json:"load"` // for whoever reads the file
}

func (c Cache) path(adapter *gpu.Adapter, kernel Kernel) string {
	name := sha256.Sum256([]byte(adapter.Name))
	return filepath.Join(string(c), fmt.Sprintf("%s-%s-%x.json", kernel, adapter.Backend, name[:8]))
}

// Save keeps the winner of each kernel that has one.
func (c Cache) Save(report *Report) error {
	adapter := &report.Adapter
	for _, sweep := range report.Kernels {
		if sweep.Winner == (wgsl.Shape{}) {
			continue
		}
		entry := cacheEntry{adapter.Name, adapter.Backend, adapter.Driver, sweep.Name, sweep.Shader, sweep.Winner, sweep.Load.Name}
		text, err := json.MarshalIndent(entry, "", "  ")
		if err == nil {
			err = outdir.ReplaceFile(c.path(adapter, sweep.Name), append(text, '\n'))
		}
		if err != nil {
			return fmt.Errorf("saving the winner of %s: %w", sweep.Name, err)
		}
	}
	return nil
}

// Load returns a kernel's saved shape, or else the zero shape. An error says
// why a file that is there was ignored.
func (c Cache) Load(adapter *gpu.Adapter, kernel Kernel) (wgsl.Shape, error) {
	path := c.path(adapter, kernel)
	if _, err := os.Stat(path); err != nil {
		return wgsl.Shape{}, nil //nolint:nilerr // without a reachable file, nothing is saved
	}
	hash, err := wgsl.Hash(string(kernel))
	if err != nil {
		return wgsl.Shape{}, err
	}
	var entry cacheEntry
	data, err := text.ReadFile(path)
	switch {
	case err != nil || json.Unmarshal(data, &entry) != nil || entry.Workgroup == (wgsl.Shape{}):
		err = errors.New("is damaged")
	case entry.Adapter != adapter.Name || entry.Backend != adapter.Backend || entry.Kernel != kernel:
		err = errors.New("is for another adapter or kernel")
	case entry.Driver != adapter.Driver:
		err = errors.New("is for another version of the driver")
	case entry.Shader != hash:
		err = errors.New("is for another version of the shader")
	case !fits(entry.Workgroup, &adapter.Limits):
		err = fmt.Errorf("names %s, which the adapter does not allow", entry.Workgroup)
	default:
		return entry.Workgroup, nil
	}
	return wgsl.Shape{}, fmt.Errorf("%s %w", path, err)
}

func fits(shape wgsl.Shape, limits *gpu.Limits) bool {
	return shape.Threads() <= limits.WorkgroupInvocations && shape.X <= limits.WorkgroupSize[0] && shape.Y <= limits.WorkgroupSize[1]
}
