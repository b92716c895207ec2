//go:build cgo && amd64 && (linux || draco) && !nodraco

package draco

import (
	"context"
	"encoding/gob"
	"os"
	"os/exec"
	"sync"
)

// Available reports whether this build has the decoder.
const Available = true

// worker is the child process. It serves every load, and ends when this process does.
var worker struct {
	sync.Mutex
	command  *exec.Cmd // nil until it is needed, and after it has failed
	requests *gob.Encoder
	replies  *gob.Decoder
}

// Decode refuses a stream that holds more than so many numbers, indices included.
func Decode(ctx context.Context, stream []byte, most int) (*Mesh, error) {
	worker.Lock()
	defer worker.Unlock()
	if worker.command == nil {
		if err := startWorker(); err != nil {
			return nil, err
		}
	}
	command := worker.command
	kill := func() { _ = command.Process.Kill() } // it may have ended already
	keep := context.AfterFunc(ctx, kill)
	var answer reply
	err := worker.requests.Encode(request{stream, most})
	if err == nil {
		err = worker.replies.Decode(&answer)
	}
	if !keep() || err != nil {
		kill()
		worker.command, _ = nil, command.Wait()
		answer.Problem = "the decoder gave up on it"
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if answer.Problem != "" {
		return nil, answer.Problem
	}
	return &answer.Mesh, nil
}

func startWorker() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(self)
	command.Env = append(os.Environ(), workerVariable+"=1")
	requests, err := command.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		worker.command, worker.requests, worker.replies = command, gob.NewEncoder(requests), gob.NewDecoder(replies)
	}
	return err
}
