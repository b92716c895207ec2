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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets the command clean up; a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
