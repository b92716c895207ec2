package pose

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/cli/internal/playback"
)

// topologyPieces gives the triangles of the nearest frame.
func topologyPieces(ctx context.Context, m *moment) ([]*piece, error) {
	if m.clip.Duration > 0 {
		m.place = math.Floor(m.seconds/m.clip.Duration*float64(m.clip.Frames-1) + 0.5)
	}
	// The index says which pages the frame lies on, so it is checked first.
	if err := playback.CheckFiles(ctx, m.Bake, nil); err != nil {
		return nil, err
	}
	reader, err := m.OpenTopology()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	frame := m.clip.FirstFrame + int(m.place)
	f, perPage := reader.Frames[frame], m.Layout.Width*m.Layout.FramesPerPage
	for page := f.FirstVertex / perPage; f.Vertices > 0 && page*perPage < f.FirstVertex+f.Vertices; page++ {
		m.pages = append(m.pages, page)
	}
	if err := playback.CheckFiles(ctx, m.Bake, m.pages); err != nil {
		return nil, err
	}
	mesh, err := reader.Read(frame)
	if err != nil {
		return nil, err
	}
	p := &piece{mode: scene.Triangles, indices: mesh.Indices}
	for v, position := range mesh.Positions {
		if p.positions = vector(position).appendTo(p.positions); mesh.Normals != nil {
			p.normals = vector(mesh.Normals[v]).unitOr(vector{}).appendTo(p.normals)
		}
	}
	for _, uv := range mesh.UVs {
		p.uvs = append(p.uvs, float32(uv[0]), float32(1-uv[1]))
	}
	for _, color := range mesh.Colors {
		p.colors = append(p.colors, float32(color[0]), float32(color[1]), float32(color[2]), float32(color[3]))
	}
	return []*piece{p}, nil
}
