package outdir

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// ReplaceFile leaves either the old file or the whole new one, however it ends.
func ReplaceFile(path string, data []byte) error {
	dir, _ := filepath.Split(path)
	if err := os.MkdirAll(cmp.Or(dir, "."), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(dir+".vatbake-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
