// Package environment gives commands the user's login environment on a machine.
package environment

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dshremote/dshremote/provider/internal/shell"
	"github.com/dshremote/dshremote/provider/transport"
)

//go:embed capture.sh
var captureSource string

// systemPath names our own PATH, and leaves the channel's as it is.
var systemPath = "system_path=$(\n" + shell.Common + "echo \"$PATH\")\n"

// loginSeconds bounds the user's rc files. Past it, commands do without them.
const loginSeconds = 10

var (
	// withheld is DSH's own rule for what a command does not inherit.
	withheld = regexp.MustCompile(`(?i)KEY|PASSWORD|SECRET|TOKEN|^DSH_`)

	// perShell differs between channels or is kept by the shell or by awk, and is left as it is.
	perShell = regexp.MustCompile(`^(_|PWD|AWKPATH|AWKLIBPATH|SSH_(CLIENT|CONNECTION|TTY)|XDG_SESSION_ID)$`)

	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

	// inner must not reach our own sh or the sandbox's runner: a loader setting
	// may point into the workspace, and shells reserve the others.
	inner = regexp.MustCompile(`^((DY)?LD_.*|GCONV_PATH|PERL.*|BASH.*|SHELLOPTS|E?UID|PPID|IFS|OPTIND|PS[124])$`)
)

// Environment is the environment of commands on one connection.
type Environment struct {
	// Ripgrep is where its PATH leads to an rg, or "".
	Ripgrep string

	// AgentForwarded says that the rc files may have kept a socket that ends with the connection.
	AgentForwarded bool

	base   map[string]string // what a channel starts with
	wanted map[string]string
}

// Capture reads it, with the user's rc files if login is set. That may take
// seconds, so it uses the resident shell only if no channel is to be had.
func Capture(ctx context.Context, opener *shell.Opener, resident shell.Caller, login bool, added map[string]string) (*Environment, error) {
	tag := rand.Text()
	script := systemPath + shell.Library(captureSource) + shell.Command("capture", tag, strconv.Itoa(loginSeconds), strconv.FormatBool(login))
	reply, err := captureOnChannel(ctx, opener, script, tag)
	if errors.Is(err, transport.ErrBusy) || shell.Replaced(err) {
		reply, err = captureOnResident(ctx, resident, script, tag)
	}
	if err != nil {
		return nil, err
	}
	e := &Environment{base: parse(reply, "base"), wanted: parse(reply, "login")}
	for _, section := range reply {
		if section.Name == "rg" {
			e.Ripgrep = strings.TrimSuffix(string(section.Data), "\n")
		}
	}
	if len(e.wanted) == 0 {
		e.wanted = maps.Clone(e.base)
	}
	e.AgentForwarded = e.base["SSH_AUTH_SOCK"] != ""
	// A forwarded agent is the channel's own; one that the rc files name is for all.
	if e.wanted["SSH_AUTH_SOCK"] == e.base["SSH_AUTH_SOCK"] {
		delete(e.wanted, "SSH_AUTH_SOCK")
		delete(e.base, "SSH_AUTH_SOCK")
	}
	maps.DeleteFunc(e.wanted, func(name, _ string) bool { return withheld.MatchString(name) || name == "OLDPWD" })
	// Below this level, a bash that sees SSH_CLIENT would run .bashrc again for every command.
	e.wanted["SHLVL"] = "1"
	maps.Copy(e.wanted, added)
	return e, nil
}

func captureOnChannel(ctx context.Context, opener *shell.Opener, script, tag string) (shell.Reply, error) {
	s, err := opener.Open(ctx, script)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	go func() { _, _ = io.Copy(io.Discard, s.Stderr()) }()

	stdout, err := s.Output()
	if err != nil {
		return nil, err
	}
	stdout.SetMark(tag)
	return stdout.Reply()
}

func captureOnResident(ctx context.Context, resident shell.Caller, script, tag string) (shell.Reply, error) {
	reply, err := resident.Call(ctx, "(\n"+shell.AsAtLogin+script+")")
	if err != nil {
		return nil, err
	}
	return shell.NewSections(bytes.NewReader(reply[0].Data), tag).Reply()
}

func parse(reply shell.Reply, which string) map[string]string {
	variables := map[string]string{}
	for _, section := range reply {
		name, value, ok := strings.Cut(string(section.Data), "=")
		if section.Name == which && ok && name != "" && !perShell.MatchString(name) {
			variables[name] = value
		}
	}
	return variables
}

// Get returns a variable, or "".
func (e *Environment) Get(name string) string { return e.wanted[name] }

// Only returns the environment with no other variables than these.
func (e *Environment) Only(names ...string) *Environment {
	wanted := maps.Clone(e.wanted)
	maps.DeleteFunc(wanted, func(name, _ string) bool { return !slices.Contains(names, name) })
	return &Environment{base: e.base, wanted: wanted}
}

// Setup is how one command gets its environment.
type Setup struct {
	Script     string   // for the launching shell; values stay out of any process's arguments
	Prefix     []string // to run directly before the command, inside any sandbox
	SearchPath string
}

// With returns the setup for a command that also sets and removes some variables.
func (e *Environment) With(set map[string]string, remove []string) Setup {
	wanted := maps.Clone(e.wanted)
	maps.Copy(wanted, set)
	for _, name := range remove {
		delete(wanted, name)
	}

	// Only differences travel. Our shells change these, and their own
	// variables are in lower case.
	changedByUs := []string{"PATH", "LC_ALL", "TZ", "OLDPWD", "SHLVL"}
	var unset, export, assign []string
	for _, name := range slices.Concat(changedByUs, remove, slices.Sorted(maps.Keys(e.base))) {
		if _, keep := wanted[name]; (!keep || inner.MatchString(name)) && identifier.MatchString(name) {
			unset = append(unset, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		base, inherited := e.base[name]
		switch same := inherited && base == wanted[name]; {
		case !identifier.MatchString(name) || inner.MatchString(name):
			assign = append(assign, name+"="+wanted[name])
		case !same || slices.Contains(changedByUs, name) || name != strings.ToUpper(name):
			export = append(export, name+"="+wanted[name])
		}
	}

	// Through "command", a name that the shell refuses does not end it.
	setup := Setup{Script: shell.Command("command unset", unset...), SearchPath: "/bin:/usr/bin"}
	if len(export) > 0 {
		setup.Script += shell.Command("command export", export...)
	}
	if len(assign) > 0 {
		setup.Prefix = append([]string{"/usr/bin/env", "--"}, assign...)
	}
	if searchPath, ok := wanted["PATH"]; ok {
		setup.SearchPath = searchPath
	}
	return setup
}
