// Command vatbake bakes animation into textures on any GPU, and proves the result.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/vatbake/vatbake/cli"
)

func main() {
	ctx := context.Background()
	// Under nohup, a hang-up stays ignored. Otherwise every one is caught, since a
	// terminal that closes may send two.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// The first signal lets the command clean up; a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
