package source

// Cache is motion that is stored point by point, as simulations write it. It is far too
// large to hold, so a reader keeps only what it needs to find each frame again.
type Cache struct {
	Frames int
	// Times has each frame's seconds, rising. It is nil if the files tell none, and then
	// FirstNumber is the number of the first frame, and the others count on from it.
	Times       []float64
	FirstNumber int
	// Step is 0 unless the file was sampled at a spacing of its own. Frame i then has the
	// number Start + i*Step, which need not be whole, and FirstNumber is Start rounded.
	Start, Step float64
	// Files are all that it reads, for the manifest's inputs.
	Files []string
	// Read decodes one frame. It is safe for concurrent use, keeps no file open and nothing
	// of the frame, and is called several times for each. Its errors name the file.
	Read func(frame int) ([]Object, error)
	// Materials has any that the files describe, by the names in Surface.Materials.
	Materials map[string]*Material
	Looks     Looks // what those materials need
	Warnings  []string
}

// Object is one mesh or cloud of points in one frame. One that is hidden or empty is left
// out of the frame.
type Object struct {
	// Name is the same in every frame, and unique within one. It may be empty.
	Name string
	// Positions has 3 numbers for each point: in the file's world, units and axes.
	Positions []float32

	// Topology is equal in two frames if the object has the same faces in both. Surface
	// decodes them, which is put off since most caches repeat one for every frame. It is
	// nil for points.
	Topology uint64
	Surface  func() (*Surface, error)
	// Normals decodes those of this frame, in the world. It is nil if there are none.
	Normals func() (Values, error)

	// These are of points, and each may be nil. Sizes are widths, and Colors linear RGBA.
	IDs           []uint64
	Sizes, Colors []float32
}

// Surface is polygons, counter-clockwise seen from their fronts. The scene checks every
// index and length.
type Surface struct {
	Sides   []uint32 // the corners of each face
	Corners []uint32 // the point of each corner, face after face
	// UVs have their origin at the top left, as in glTF, and Colors are linear RGBA.
	UVs, Colors Values
	// Material has each face's index in Materials, which are names. It may be nil.
	Material  []uint32
	Materials []string
}

// Values are numbers for each corner of a surface, or none if Numbers is nil.
type Values struct {
	Numbers []float32
	// Indices has the element of each corner. If it is nil, there is an element for each point.
	Indices []uint32
}
