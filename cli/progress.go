package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"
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
	terminal io.Writer // nil when there is none
	unit     string
	started  time.Time

	mu    sync.Mutex
	drawn time.Time // zero while the line is blank
}

// newProgressBar returns a bar whose rate counts the given unit.
func newProgressBar(c *cli.Context, unit string) *progressBar {
	bar := &progressBar{unit: unit, started: time.Now()}
	if file, ok := c.App.ErrWriter.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		bar.terminal = file
	}
	return bar
}

// count shows that done units of a total are finished.
func (b *progressBar) count(done, total int64) { b.update(float64(done)/float64(total), done) }

// update shows a finished share, and the units that it took.
func (b *progressBar) update(share float64, done int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if elapsed := time.Since(b.started); b.terminal != nil && share > 0 && elapsed > barDelay && time.Since(b.drawn) > barInterval {
		b.drawn = time.Now()
		_, _ = io.WriteString(b.terminal, eraseLine+barText(share, done, b.unit, elapsed)) // as in line
	}
}

func barText(share float64, done int64, unit string, elapsed time.Duration) string {
	share = min(share, 1)
	filled := int(share * barCells)
	left := time.Duration(float64(elapsed) * (1 - share) / share)
	return fmt.Sprintf("[%s%s] %3.0f%%  %s %s/s  %s left", strings.Repeat("#", filled), strings.Repeat("-", barCells-filled),
		100*share, bigNumber(float64(done)/elapsed.Seconds()), unit, left.Round(time.Second))
}

// clear blanks the bar's line. Call it before printing anything else.
func (b *progressBar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.drawn.IsZero() {
		b.drawn = time.Time{}
		_, _ = io.WriteString(b.terminal, eraseLine) // as in line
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
