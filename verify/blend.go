package verify

import "sync"

// blendMeter measures the blend between neighbouring frames. It keeps a frame's
// positions only until both of its neighbours have arrived.
type blendMeter struct {
	*Checker
	vertices []partVertex // those that it follows
	motions  []*Motion    // one for each clip of the manifest

	mu      sync.Mutex
	waiting map[int]*decodedFrame
	spare   []*decodedFrame
	found   blendFindings
	// clipWorst has the worst error of each clip so far.
	clipWorst []float64
}

// decodedFrame has a position, and its error, for each of a meter's vertices.
type decodedFrame struct {
	positions, errors []Vec
	uses              int // blends still to be measured
}

// moment is an observation between two frames.
type moment struct {
	observation
	time float64
}

func (m *moment) raise(other *moment) {
	if other.worseThan(&m.observation) {
		*m = *other
	}
}

type blendFindings struct {
	worst, farthestJump moment
	jumps               int
	translations        box // of the palette, at every moment that was looked at
}

func newBlendMeter(c *Checker, vertices []partVertex) *blendMeter {
	meter := &blendMeter{Checker: c, vertices: vertices, waiting: map[int]*decodedFrame{}, clipWorst: make([]float64, len(c.Clips))}
	meter.found.translations = emptyBox()
	for _, clip := range c.Clips {
		meter.motions = append(meter.motions, NewMotion(&c.reference.clips[clip]))
	}
	return meter
}

// buffer returns room for the frame that add takes.
func (m *blendMeter) buffer() *decodedFrame {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.spare) - 1; last >= 0 {
		frame := m.spare[last]
		m.spare = m.spare[:last]
		return frame
	}
	return &decodedFrame{positions: make([]Vec, len(m.vertices)), errors: make([]Vec, len(m.vertices))}
}

// add takes over an overall frame, and measures its blends with the neighbours
// that came before it.
func (m *blendMeter) add(clip, index int, frame *decodedFrame) {
	timing := &m.timings[clip]
	var before, after *decodedFrame

	m.mu.Lock()
	if index > timing.FirstFrame {
		before = m.waiting[index-1]
		frame.uses++
	}
	if index < timing.FirstFrame+timing.Frames-1 {
		after = m.waiting[index+1]
		frame.uses++
	}
	if frame.uses > 0 {
		m.waiting[index] = frame
	}
	m.mu.Unlock()

	if before != nil {
		m.measure(clip, index-1, before, frame)
	}
	if after != nil {
		m.measure(clip, index, frame, after)
	}
}

func (m *blendMeter) measure(clip, index int, from, to *decodedFrame) {
	search := m.newSearch(clip, index, m.motions[clip].after(&m.timings[clip], index-m.timings[clip].FirstFrame))
	search.played = func(mix float64) func(int) Vec {
		return func(k int) Vec { return from.positions[k].plus(to.positions[k].minus(from.positions[k]).times(mix)) }
	}
	search.run(from.errors, to.errors)
	m.merge(clip, search)

	m.mu.Lock()
	defer m.mu.Unlock()
	for offset, frame := range []*decodedFrame{from, to} {
		if frame.uses--; frame.uses == 0 {
			delete(m.waiting, index+offset)
			m.spare = append(m.spare, frame)
		}
	}
}

func (m *blendMeter) newSearch(clip, index int, between interval) *blendSearch {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &blendSearch{interval: between, reference: m.reference, vertices: m.vertices, clip: m.Clips[clip], index: index, known: m.clipWorst[clip]}
}

func (m *blendMeter) merge(clip int, search *blendSearch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clipWorst[clip] = max(m.clipWorst[clip], search.worst.err)
	m.found.worst.raise(&search.worst)
	m.found.farthestJump.raise(&search.farthestJump)
	m.found.translations.merge(&search.translations)
	m.found.jumps += search.jumps
}

func (m *blendMeter) report() (_ *Blend, clipWorstMM []Number) {
	m.mu.Lock()
	defer m.mu.Unlock()
	worst, jump := &m.found.worst, &m.found.farthestJump
	blend := &Blend{WorstMM: Number(toMillimetres(worst.err)), Time: worst.time, Location: m.locate(worst.frame, worst.vertex), Jumps: m.found.jumps}
	if jump.err > 0 {
		blend.FarthestJump = &Jump{Number(toMillimetres(jump.err)), jump.time, m.locate(jump.frame, jump.vertex)}
	}
	for _, err := range m.clipWorst {
		clipWorstMM = append(clipWorstMM, Number(toMillimetres(err)))
	}
	return blend, clipWorstMM
}
