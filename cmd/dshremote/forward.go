package main

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/dshremote/dshremote/internal/printable"
	"github.com/dshremote/dshremote/provider"
)

// repeatAfter keeps a page that retries from filling the terminal.
const repeatAfter = 10 * time.Second

func forwardCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "forward NAME [LOCALPORT:]PORT",
		Short: "Reach a machine's port at localhost, until Ctrl-C",
		Long: `Reach a machine's port at localhost, until Ctrl-C.

It prints the local address, listens on loopback only, and carries on after a lost connection.
LOCALPORT is PORT unless given; 0 takes any free one.`,
		Example: `  dshremote forward box 3000
  dshremote forward box 8080:80`,
		Args: exactly(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			localPort, port, err := parsePorts(args[1])
			if err != nil {
				return err
			}
			machine, err := a.machines().ByName(args[0])
			if err != nil {
				return err
			}
			forward, err := a.client().Forward(cmd.Context(), machine.ID, localPort, port)
			if provider.CodeOf(err) == provider.PortShared {
				a.logger.Info(err.Error())
				fmt.Fprintf(cmd.OutOrStdout(), "localhost:%d\n", port)
				return nil
			} else if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "localhost:%d\n", forward.LocalPort)
			a.logger.Info(fmt.Sprintf("http://localhost:%d leads to port %d of %s. Ctrl-C ends it", forward.LocalPort, port, machine.Name))
			return forward.Serve(cmd.Context(), sparingly(func(message string) { a.logger.Warn(message) }))
		},
	}
}

func parsePorts(text string) (localPort, port int, err error) {
	first, second, both := strings.Cut(strings.TrimSpace(text), ":")
	if !both {
		second = first
	}
	local, localErr := strconv.ParseUint(first, 10, 16)
	remote, remoteErr := strconv.ParseUint(second, 10, 16)
	if localErr != nil || remoteErr != nil || remote == 0 {
		return 0, 0, fmt.Errorf("%q is not PORT or LOCALPORT:PORT: give numbers up to 65535, as in 3000 or 8080:80. Only loopback is forwarded", text)
	}
	return int(local), int(remote), nil
}

// sparingly passes an error on, unless it has just done so.
func sparingly(say func(string)) func(error) {
	var mu sync.Mutex
	var last string
	var when time.Time
	return func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if err.Error() != last || time.Since(when) > repeatAfter {
			last, when = err.Error(), time.Now()
			say(printable.Line(last))
		}
	}
}
