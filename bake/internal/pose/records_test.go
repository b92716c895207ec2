package pose

import (
	"testing"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/internal/wgsltest"
)

func TestRecordsMatchTheirWGSLStructs(t *testing.T) {
	wgsltest.ExpectLayouts(t, map[string]any{
		"Counts": countsRecord{}, "Frame": frameRecord{}, "Node": nodeRecord{}, "Weight": weightRecord{},
		"Channel": channelRecord{}, "Entry": entryRecord{}, "Vertex": vertexRecord{}, "Influence": influenceRecord{},
		"Morph": morphRecord{}, "Chunk": chunkRecord{}, "Run": runRecord{}, "Packing": pack.Record{},
		"Cluster": clusterRecord{}, "JointBox": jointBoxRecord{}, "Reach": reachRecord{},
	})
}
