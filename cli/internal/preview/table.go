package preview

import (
	"context"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// tableRole is that of the texture which a bake may have beside its frames.
func (p *Preview) tableRole() vat.Role {
	if p.bake.Topology != nil {
		return vat.RoleIndex
	}
	return vat.RoleTable
}

// readTable reads all pages of a table or an index, since every draw may need any.
func (p *Preview) readTable(ctx context.Context) error {
	if p.bake.Textures.Get(p.tableRole()) == nil {
		return nil
	}
	for page := 0; page < p.bake.Pages(p.tableRole()) && ctx.Err() == nil; page++ {
		data, _, _, err := p.bake.ReadRGBA(p.tableRole(), page)
		if err != nil {
			return err
		}
		p.table = append(p.table, data)
	}
	return ctx.Err()
}

// uploadTable adds the table or index to the studio's resources.
func (p *Preview) uploadTable(ctx context.Context, s *studio) error {
	if p.table == nil {
		return nil
	}
	if len(p.table) > mostLayers(s) {
		return fault.Input.Errorf("the %s has %d pages, and %s holds %d: bake with a larger --max-size", p.tableRole(), len(p.table), s.device.Adapter, mostLayers(s))
	}
	array, err := newArray(s, p.bake, p.tableRole(), len(p.table))
	if err != nil {
		return err
	}
	for page, data := range p.table {
		if err := array.Write(ctx, page, data); err != nil {
			return err
		}
	}
	return nil
}
