// Package crash keeps a crash from ending the process with Go's exit code 2,
// which here means bad input.
//
// The WebGPU library aborts when a device is lost, and drivers have faults of
// their own. The thread that crashes is put to sleep, which lets the others end
// the command as after any failure. A supervising process would cost every run a
// second start, and would outlive a kill.
package crash

/*
int crashWatch(void);
void crashWait(void);
*/
import "C"

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
)

var native = make(chan struct{})

// Native is closed once native code has crashed, if Watch was called. Whatever
// called that code never returns. End the process within a second or two.
func Native() <-chan struct{} { return native }

// Watch takes over the crashes of this process, unless GOTRACEBACK=crash asks for
// Go's own account and a core file.
var Watch = sync.OnceFunc(func() {
	if os.Getenv("GOTRACEBACK") == "crash" {
		return
	}
	witness := C.crashWatch()
	if witness < 0 {
		return // the process is out of files, as its next step will say
	}
	if runtime.GOOS != "windows" {
		// Go now ends its own crashes by an abort. The copy of its account in the
		// witness tells those from native ones.
		file := os.NewFile(uintptr(witness), "crash witness")
		defer file.Close()
		_ = debug.SetCrashOutput(file, debug.CrashOptions{}) // at worst the driver is blamed
		debug.SetTraceback("crash")
		go panicOnQuit()
	}
	go func() {
		C.crashWait()
		close(native)
	}()
})

// panicOnQuit keeps Ctrl-\ quick. Before an abort, Go would pass that signal from
// thread to thread for up to ten seconds.
func panicOnQuit() {
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)
	panic(<-quit)
}
