package preview

import (
	"context"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// readTable reads all pages of a rig's table, since every draw may need any.
func (p *Preview) readTable(ctx context.Context) error {
	if p.bake.Rig == nil {
		return nil
	}
	for page := 0; page < p.bake.Pages(vat.RoleTable) && ctx.Err() == nil; page++ {
		data, _, _, err := p.bake.ReadRGBA(vat.RoleTable, page)
		if err != nil {
			return err
		}
		p.table = append(p.table, data)
	}
	return ctx.Err()
}

// uploadTable adds a rig's table to the studio's resources.
func (p *Preview) uploadTable(ctx context.Context, s *studio) error {
	if p.table == nil {
		return nil
	}
	if len(p.table) > mostLayers(s) {
		return fault.Input.Errorf("the table has %d pages, and %s holds %d: bake with a larger --max-size", len(p.table), s.device.Adapter, mostLayers(s))
	}
	array, err := newArray(s, p.bake, vat.RoleTable, len(p.table))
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
