package outdir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	scratchSuffix = ".tmp"
	lockSuffix    = ".lock"
)

// A scratch is one run's hidden folder. The run holds a lock on a file beside
// it, which the system releases however the run ends.
type scratch struct {
	dir  string
	lock *flock.Flock
}

// scratchPrefix starts with a dot, so that engines do not import the folder,
// and holds a hash, so that a long name does not make it too long.
func scratchPrefix(manifestName string) string {
	return fmt.Sprintf(".vatbake-%08x-", crc32.ChecksumIEEE([]byte(manifestName)))
}

// newScratch fails with fs.ErrNotExist if another run took its new lock file for
// a stale one.
func newScratch(dir, manifestName string) (*scratch, error) {
	const tokenLetters = 8 // 40 bits
	stem := filepath.Join(dir, scratchPrefix(manifestName)+rand.Text()[:tokenLetters])
	s := &scratch{stem + scratchSuffix, flock.New(stem+lockSuffix, flock.SetFlag(os.O_RDWR|os.O_CREATE|os.O_EXCL), flock.SetPermissions(0o666))}
	// Only creating the file has to work: where locks do not, no other run can take one either.
	if err := s.lock.Lock(); errors.As(err, new(*fs.PathError)) {
		return nil, err
	}
	_, err := os.Lstat(s.lock.Path())
	if err == nil {
		err = os.Mkdir(s.dir, 0o777)
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// remove ignores failures: what stays behind is stale, and the next run's job.
func (s *scratch) remove() {
	_ = os.RemoveAll(s.dir)
	// The file has to go before its lock does, or a run that is waiting for the lock
	// would rely on it. Windows refuses that, but also spares a file that such a run has open.
	_ = os.Remove(s.lock.Path())
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Path())
}

// removeStaleScratch removes what killed runs of this bake left behind.
func removeStaleScratch(dir, manifestName string) {
	prefix := scratchPrefix(manifestName)
	for _, name := range namesIn(dir) {
		suffix := filepath.Ext(name)
		if !strings.HasPrefix(name, prefix) || suffix != scratchSuffix && suffix != lockSuffix {
			continue
		}
		stem := filepath.Join(dir, strings.TrimSuffix(name, suffix))
		s := scratch{stem + scratchSuffix, flock.New(stem+lockSuffix, flock.SetFlag(os.O_RDWR))}
		if free, err := s.lock.TryLock(); free || errors.Is(err, fs.ErrNotExist) {
			s.remove()
		}
	}
}

// namesIn lists a folder without sorting it, since a batch does so for every
// model. It returns what it could read.
func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}
