package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	barCells = 24
	// barDelay spares quick work a flicker, and barInterval the terminal.
	barDelay, barInterval = 300 * time.Millisecond, 100 * time.Millisecond
	eraseLine             = "\r\x1b[K"
)

// progressBar draws on stderr when that is a terminal. It is safe for
// concurrent use.
type progressBar struct {
	stderr  io.Writer
	visible bool
	unit    string
	started time.Time

	mu       sync.Mutex
	drawn    time.Time // zero while the line is blank
	lastStep string
}

// newProgressBar returns a bar whose rate counts the given unit.
func newProgressBar(t *terminal, unit string) *progressBar {
	file, isFile := t.stderr.(*os.File)
	visible := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &progressBar{stderr: t.stderr, visible: visible, unit: unit, started: time.Now()}
}

// count shows that done units of a total are finished.
func (b *progressBar) count(done, total int64) { b.update(float64(done)/float64(total), done) }

// update shows a finished share, and the units that it took.
func (b *progressBar) update(share float64, done int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if elapsed := time.Since(b.started); b.visible && share > 0 && elapsed > barDelay && time.Since(b.drawn) > barInterval {
		b.draw(barText(min(share, 1), done, b.unit, elapsed))
	}
}

// step shows the finished share of a named step. Without a terminal, each step
// gets a line.
func (b *progressBar) step(name string, share float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if begins := name != b.lastStep; !b.visible && begins {
		line(b.stderr, "%s", name)
	} else if b.visible && (begins || time.Since(b.drawn) > barInterval) {
		b.draw(cells(share) + " " + name)
	}
	b.lastStep = name
}

func (b *progressBar) draw(text string) {
	b.drawn = time.Now()
	fmt.Fprint(b.stderr, eraseLine, text)
}

func cells(share float64) string {
	filled := int(share * barCells)
	return "[" + strings.Repeat("#", filled) + strings.Repeat("-", barCells-filled) + "]"
}

func barText(share float64, done int64, unit string, elapsed time.Duration) string {
	left := time.Duration(float64(elapsed) * (1 - share) / share)
	return fmt.Sprintf("%s %3.0f%%  %s %s/s  %s left", cells(share), 100*share, bigNumber(float64(done)/elapsed.Seconds()), unit, left.Round(time.Second))
}

// clear blanks the bar's line. Call it before printing anything else.
func (b *progressBar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.drawn.IsZero() {
		b.drawn = time.Time{}
		fmt.Fprint(b.stderr, eraseLine)
	}
}

// bigNumber formats a count to three digits, with k, M or G.
func bigNumber(n float64) string {
	suffix := ""
	for _, next := range []string{"k", "M", "G"} {
		if n < 999.5 {
			break
		}
		n, suffix = n/1000, next
	}
	return fmt.Sprintf("%.3g%s", n, suffix)
}
