// Package cli is vatbake's command line: flags in, reports out.
package cli

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/fault"
)

// commands are in the order of the help text.
func commands() []*cli.Command {
	return []*cli.Command{
		bakeCommand(), particlesCommand(), verifyCommand(), conformCommand(),
		benchCommand(), previewCommand(), poseCommand(), inspectCommand(), adaptersCommand(),
	}
}

// Run executes one command line, given without the program's name, and returns
// the exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if err := execute(ctx, args, stdout, stderr); err != nil {
		line(stderr, "vatbake: %s", message(err))
		return int(fault.KindOf(err))
	}
	return 0
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	app := &cli.App{
		Name:  "vatbake",
		Usage: "bake animation into textures on any GPU, and prove the result",
		Description: "Exit codes: 0 done, 1 a check failed, 2 bad usage or input, " +
			"3 GPU or disk failure, 130 interrupted.",
		Writer: stdout, ErrWriter: stderr,
		// Clip and node names may contain commas.
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Action:                    noCommand,
	}
	for _, command := range commands() {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // a model may be called "help"
		app.Commands = append(app.Commands, command)
	}
	if len(args) > 0 {
		if command := app.Command(args[0]); command != nil {
			rest, err := flagsFirst(command, args[1:])
			if err != nil {
				return err
			}
			args = append(args[:1:1], rest...)
		}
	}
	// What no action has classified came from parsing.
	return fault.Input.Wrap(app.RunContext(ctx, append([]string{app.Name}, args...)))
}

// request is the part of its options that every command has.
type request struct {
	args  []string // the file names
	given []string // the flags that were set
	json  bool
}

func (r *request) gave(flag string) bool { return slices.Contains(r.given, flag) }

func (r *request) jsonFlag() cli.Flag {
	return general.flag(&r.json, "json", "print one JSON document on stdout")
}

// action completes the request and runs a command. It gives a failure its exit
// code and, under --json, its document.
func (r *request) action(run func(context.Context, *terminal) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		r.args, r.given = c.Args().Slice(), c.LocalFlagNames()
		t := &terminal{stdout: c.App.Writer, stderr: c.App.ErrWriter}
		err := fault.System.Wrap(run(c.Context, t))
		if err != nil && r.json && !t.written {
			_ = t.printJSON(map[string]any{"error": message(err), "exitCode": fault.KindOf(err)}) // err says more
		}
		return err
	}
}

func noCommand(c *cli.Context) error {
	if c.NArg() > 0 {
		return fault.Input.Errorf("%q is not a command; `vatbake --help` lists them", c.Args().First())
	}
	return cli.ShowAppHelp(c)
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.Input.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}

// optionalFlag is a flag whose value may be left out, and is then bare.
type optionalFlag struct {
	*cli.GenericFlag
	bare string
}

// flagSyntax tells a flag from a value such as -1.
var flagSyntax = regexp.MustCompile(`^-\D`)

// flagsFirst moves file names behind the flags, since the parser stops at the
// first name.
func flagsFirst(command *cli.Command, args []string) ([]string, error) {
	takesValue, bare := map[string]bool{}, map[string]string{}
	for _, flag := range command.Flags {
		_, isSwitch := flag.(*cli.BoolFlag)
		for _, name := range flag.Names() {
			takesValue[name] = !isSwitch
			if optional, ok := flag.(*optionalFlag); ok {
				bare[name] = optional.bare
			}
		}
	}
	var flags, names []string
	for i := 0; i < len(args); i++ {
		switch arg, name := args[i], strings.TrimLeft(args[i], "-"); {
		case arg == "--":
			return slices.Concat(flags, []string{"--"}, names, args[i+1:]), nil
		case arg == "--help" || arg == "-h":
			return []string{arg}, nil
		case len(arg) < 2 || arg[0] != '-':
			names = append(names, arg)
		case bare[name] != "" && (i+1 == len(args) || flagSyntax.MatchString(args[i+1])):
			flags = append(flags, arg+"="+bare[name])
		case !takesValue[name]:
			flags = append(flags, arg)
		case i+1 == len(args):
			return nil, fault.Input.Errorf("%s needs a value", arg)
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	return slices.Concat(flags, []string{"--"}, names), nil
}
