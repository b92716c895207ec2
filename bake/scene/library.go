package scene

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/realpath"
	"github.com/vatbake/vatbake/internal/schema"
)

// library is a file of clips for the model.
type library struct {
	path     string
	name     string // for its only clip, or empty to keep the file's
	inFolder bool
}

// libraries lists the files that Options.Animations names.
func (l *loader) libraries() (found []library) {
	for _, entry := range l.options.Animations {
		name, path := clipspec.ParseFile(entry, realpath.Exists)
		files, isFolder := l.Disk.List(path)
		switch {
		case !realpath.Exists(path) && strings.ContainsAny(filepath.Base(path), "*?"):
			l.Failf("‹animations› %s: it takes no pattern; give it the folder, %s", path, filepath.Dir(path))
		case !isFolder:
			found = append(found, library{path: path, name: name})
		case name != "":
			l.Failf("‹animations› %s: a name is for one file, and this is a folder, whose clips are named after their files", entry)
		default:
			found = append(found, l.librariesIn(path, files)...)
		}
	}
	return found
}

func (l *loader) librariesIn(folder string, files []string) (found []library) {
	model, _ := os.Stat(l.Path) // it has just been read
	var unread []string
	for _, file := range files {
		path, extension := filepath.Join(folder, file), strings.ToLower(filepath.Ext(file))
		info, _ := os.Stat(path) // opening it will tell what is wrong
		switch {
		case strings.HasPrefix(file, ".") || strings.HasSuffix(file, ".vat.glb") || os.SameFile(info, model):
		case slices.Contains(schema.ModelExtensions, extension):
			found = append(found, library{path, stem(file), true})
		case slices.Contains([]string{".anim", ".blend", ".bvh", ".dae"}, extension):
			unread = append(unread, file)
		}
	}
	kinds := strings.Join(schema.ModelExtensions, ", ")
	if len(found) == 0 {
		l.Failf("‹animations› %s: the folder holds no clip file (%s), and folders in it are not searched", folder, kinds)
	} else if unread != nil {
		l.Warnf("‹animations› %s: left out %s; export them as one of %s", folder, source.ListNames(unread), kinds)
	}
	return found
}

func stem(path string) string {
	return strings.TrimSpace(source.Printable(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
}

// readLibraries adds the clips of other files, and returns them as their readers had them.
func (l *loader) readLibraries(ctx context.Context) (originals []source.Clip) {
	given, read := l.givenJoints(), map[library]bool{}
	carriers := sync.OnceValue(l.carriers)
	var named []int
	for _, file := range l.libraries() {
		if l.Err != nil || read[file] && file.name != "" {
			continue
		}
		read[file] = true
		carrying := carriers()
		lender := &loader{input: readInput(l.Disk.Open(ctx, file.path, true)), scene: &Scene{}}
		switch {
		case len(lender.Clips) == 0 && lender.Err == nil && file.inFolder:
			lender.Warnf("it has no clips, so ‹animations› leaves it out")
		case len(lender.Clips) == 0:
			lender.Failf("animations: there are none; give ‹animations› a file with clips")
		default:
			clips, renamed := file.nameClip(lender.input, l.borrow(lender, given, carrying))
			if renamed {
				named = append(named, len(l.scene.Clips))
			}
			for _, clip := range clips {
				l.scene.Clips, originals = append(l.scene.Clips, clip), append(originals, lender.Clips[clip.Index])
			}
		}
		l.Err, l.Warnings = lender.Err, append(l.Warnings, lender.Warnings...)
	}
	l.Run(func() { l.checkGiven(given) }, func() { l.checkNames(named) })
	return originals
}

// nameClip names a file's only clip. Empty takes, which exporters add, do not count.
func (f library) nameClip(in *input, clips []Clip) (_ []Clip, renamed bool) {
	played := slices.DeleteFunc(slices.Clone(clips), func(clip Clip) bool { return len(clip.Channels) == 0 })
	if f.name != "" && len(played) == 1 {
		played[0].Name = source.Printable(f.name)
		return played, true
	}
	if f.name != "" && !f.inFolder {
		in.Failf("‹animations› names one clip %s, and this file has %d; leave the name out, and rename them with ‹clips› NEW=OLD", source.Quote(f.name), len(played))
	}
	return clips, false
}

// checkNames refuses a name that the user chose and another clip has.
func (l *loader) checkNames(chosen []int) {
	for _, i := range chosen {
		for other, clip := range l.scene.Clips {
			if own := &l.scene.Clips[i]; other != i && clip.Name == own.Name {
				l.Failf("‹animations› would name the clip of %s %s, and %s has a clip of that name too; give it another with ‹animations› NAME=FILE",
					l.Disk.Inputs[own.Input].Path, source.Quote(own.Name), l.Disk.Inputs[clip.Input].Path)
			}
		}
	}
}
