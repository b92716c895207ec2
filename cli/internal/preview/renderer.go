package preview

import (
	"context"
	"image"
	"image/draw"
	"unsafe"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/players"
)

// renderer draws the frames of a storyboard.
type renderer struct {
	*Preview
	studio   *studio
	cache    *pageCache
	passes   []pass
	captions captions
	// These change with each cell.
	members, layers, truth *gpu.Buffer
	// progress is told of each finished cell.
	progress func()
}

// newRenderer makes its resources in the studio's arena.
func newRenderer(ctx context.Context, p *Preview, s *studio) (r *renderer, err error) {
	o, m := &p.options, &p.bake.Manifest
	if side := s.device.Adapter.Limits.TextureSide; max(o.Width, o.Height) > side {
		return nil, fault.Input.Errorf("%s draws at most %d pixels a side: lower --size", s.device.Adapter, side)
	}
	r = &renderer{Preview: p, studio: s, progress: func() {}}
	if r.captions, err = newCaptions(o.Background.encoded()); err != nil {
		return nil, err
	}
	if r.cache, err = newPageCache(s, p.bake, len(p.pages), p.atOnce); err != nil {
		return nil, err
	}
	if err = p.uploadTable(ctx, s); err != nil {
		return nil, err
	}
	if p.heat != nil {
		if r.truth, err = p.heat.bind(s); err != nil {
			return nil, err
		}
	}
	r.members = s.arena.Buffer(len(p.board.cells[0].members) * int(unsafe.Sizeof(memberRecord{})))
	r.layers = s.arena.Upload(gpu.Bytes(r.cache.layers))
	s.resources["members"], s.resources["layers"] = r.members, r.layers

	decoder, err := players.WGSLDecoder(m)
	if err != nil {
		return nil, err
	}
	decoder += shaders("play")
	particle := "particle"
	if m.OfPoints() {
		particle = "point"
	}
	if p.mesh != nil {
		r.passes = p.meshPasses(s, decoder)
	} else {
		r.passes = spritePasses(s, decoder+shaders(particle), m.Elements, p.sprite, o)
	}
	return r, s.arena.Err()
}

// size returns the size of the output.
func (p *Preview) size() image.Point {
	size := image.Pt(p.board.columns*p.options.Width, p.board.rows()*p.options.Height)
	if p.heat != nil {
		size.Y += legendHeight
	}
	return size
}

// frame draws one frame of the output.
func (r *renderer) frame(ctx context.Context, frame int) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rectangle{Max: r.size()})
	draw.Draw(picture, picture.Rect, image.NewUniform(r.options.Background.encoded()), image.Point{}, draw.Src)
	width, height := r.options.Width, r.options.Height
	for i := range r.board.cells {
		box := image.Rect(0, 0, width, height).Add(image.Pt(i%r.board.columns*width, i/r.board.columns*height))
		if err := r.cell(ctx, &r.board.cells[i], frame, picture, box.Min); err != nil {
			return nil, err
		}
		r.captions.label(picture, box, r.board.cells[i].label)
		r.progress()
	}
	if r.heat != nil {
		r.captions.legend(picture, r.heat.top)
	}
	return picture, ctx.Err()
}

func (r *renderer) cell(ctx context.Context, c *cell, frame int, picture *image.RGBA, at image.Point) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.cache.load(ctx, r.board.pagesOf(c, frame)); err != nil {
		return err
	}
	if r.heat != nil {
		if err := r.poseReference(ctx, c.members[0].clip, r.board.seconds(c.members[0], frame)); err != nil {
			return err
		}
	}
	members := make([]memberRecord, len(c.members))
	for i, m := range c.members {
		members[i] = m.record(r.board.seconds(m, frame))
	}
	return r.studio.shoot(ctx, c.record, func(commands *gpu.Commands) {
		commands.Write(r.members, gpu.Bytes(members))
		commands.Write(r.layers, gpu.Bytes(r.cache.layers))
		if r.heat != nil {
			commands.Write(r.truth, gpu.Bytes(r.heat.truth))
		}
	}, r.passes, picture, at)
}
