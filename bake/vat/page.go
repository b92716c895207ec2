package vat

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/texfile"
)

// A pageFile is one page of one texture, open for reading.
type pageFile struct {
	file *os.File
	*texfile.Reader
}

// openPageFile opens a page, and checks that it is the image that the manifest
// describes. So the manifest alone never sizes an allocation.
func (b *Bake) openPageFile(role Role, page int) (pageFile, error) {
	texture := b.Textures.Get(role)
	if texture == nil || page < 0 || page >= len(texture.Files) {
		return pageFile{}, fault.Input.Errorf("%s has no page %d of a %s texture", b.Name, page, role)
	}
	file, size, err := b.openFile(texture.Files[page])
	if err != nil {
		return pageFile{}, err
	}
	opened := pageFile{file: file}
	if opened.Reader, err = texfile.NewReader(file, size); err == nil {
		err = matchFormat(opened.Format(), b.PageFormat(role))
	}
	if err != nil {
		return pageFile{}, errors.Join(opened.named(err), file.Close())
	}
	return opened, nil
}

func matchFormat(got, want texfile.Format) error {
	if want.Channels == 3 {
		want.Channels = got.Channels // an unused alpha may be there or not
	}
	if got == want {
		return nil
	}
	describe := func(f texfile.Format) string {
		return fmt.Sprintf("%s, %d x %d, %d channels of %v", f.Container, f.Width, f.Height, f.Channels, f.Sample)
	}
	return fault.Input.Errorf("the image is %s, and the manifest needs %s", describe(got), describe(want))
}

func (f pageFile) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w; restore the file or bake again", f.file.Name(), err)
}

// PageReader reads the frames of one page in order, from all textures at once.
// It holds one frame in memory. Readers of different pages can run in parallel.
type PageReader struct {
	files []pageFile
	rows  []texfile.Rows
	frame *Frame
	left  int // frames, not counting the last page's padding
}

// OpenPage starts reading at overall frame page * Layout.FramesPerPage.
func (b *Bake) OpenPage(page int) (*PageReader, error) {
	r := &PageReader{left: min(b.Layout.FramesPerPage, b.LayoutFrames()-page*b.Layout.FramesPerPage)}
	for _, role := range b.Textures.FrameRoles() {
		file, err := b.openPageFile(role, page)
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		r.files = append(r.files, file)
		r.rows = append(r.rows, texfile.NewRows(file.Format().Order(), b.Layout.RowsPerFrame))
	}
	r.frame = NewFrame(&b.Manifest, r.rows)
	return r, nil
}

// Next returns the next frame, which is valid until the following call, or
// io.EOF after the page's last frame.
func (r *PageReader) Next() (*Frame, error) {
	if r.left == 0 {
		return nil, io.EOF
	}
	for i, file := range r.files {
		if err := file.Read(r.rows[i]); err != nil {
			return nil, file.named(err)
		}
	}
	r.left--
	return r.frame, nil
}

// Skip passes over frames.
func (r *PageReader) Skip(frames int) error {
	if frames < 0 || frames > r.left {
		return fault.Input.Errorf("cannot skip %d frames: the page has %d left", frames, r.left)
	}
	for i, file := range r.files {
		if err := file.Skip(frames * r.rows[i].Count); err != nil {
			return file.named(err)
		}
	}
	r.left -= frames
	return nil
}

// Close closes the page's files. The last frame stays valid.
func (r *PageReader) Close() error {
	var err error
	for _, file := range r.files {
		err = errors.Join(err, file.file.Close())
	}
	r.files, r.left = nil, 0
	return err
}

// ReadFrame reads one overall frame. To read many, use OpenPage: a compressed
// page is decoded from its start.
func (b *Bake) ReadFrame(frame int) (*Frame, error) {
	if frame < 0 || frame >= b.LayoutFrames() {
		return nil, fault.Input.Errorf("%s has no frame %d: its frames are 0 to %d", b.Name, frame, b.LayoutFrames()-1)
	}
	page, err := b.OpenPage(frame / b.Layout.FramesPerPage)
	if err != nil {
		return nil, err
	}
	defer page.Close()
	if err := page.Skip(frame % b.Layout.FramesPerPage); err != nil {
		return nil, err
	}
	return page.Next()
}

// ReadRGBA returns a whole page as a GPU takes it: the top row first, with R,
// G, B and A of each texel in little-endian samples of the encoding's type.
func (b *Bake) ReadRGBA(role Role, page int) (data []byte, width, height int, err error) {
	file, err := b.openPageFile(role, page)
	if err != nil {
		return nil, 0, 0, err
	}
	defer file.file.Close()
	format := file.Format()
	row := texfile.NewRows(format.Order(), 1)
	image := texfile.NewRows(texfile.RowOrder{Sample: format.Sample, Channels: 4, Width: format.Width}, format.Height)
	for y := range format.Height {
		if err := file.Read(row); err != nil {
			return nil, 0, 0, file.named(err)
		}
		if row.RowOrder == image.RowOrder {
			copy(image.Row(y), row.Data)
			continue
		}
		for x := range format.Width {
			image.Set(x, y, row.At(x, 0))
		}
	}
	return image.Data, format.Width, format.Height, nil
}
