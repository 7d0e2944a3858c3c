package dsh

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/dshremote/dshremote/integration/model"
)

// DSH's permission modes.
const (
	ReadOnly       = "read-only"
	WorkspaceWrite = "workspace-write"
	FullAccess     = "danger-full-access"
)

const (
	// APIKey is the model credential in DSH's environment. It opens nothing.
	APIKey = "scripted-model-key"
	// Allow is the justification that [Options.Approver] accepts.
	Allow = "please allow"

	// outputGrace is how long a child of DSH may hold its output open after it.
	outputGrace = 5 * time.Second
	exitLimit   = time.Minute
)

// helpers is a DSH plugin that does what the options Approver, Companions and ListsSkills ask.
//
//go:embed helpers.mjs
var helpers string

// Options describe one run of headless DSH.
type Options struct {
	// Dir is the workspace: a folder, or an anchor.
	Dir string
	// Task is the user's message.
	Task string
	// Mode is the permission mode. It defaults to WorkspaceWrite, as in DSH.
	Mode string
	// Images lets the model see pictures, which read_image needs.
	Images bool
	// Approver grants the escalations that are justified with [Allow] and
	// rejects the others. Without it nobody answers.
	Approver bool
	// Companions are further workspaces, each of which gets an agent in the same DSH.
	Companions []string
	// Env holds further NAME=VALUE pairs for DSH.
	Env []string
	// Patch holds further rows of the profile, as a user would write them.
	Patch string
	// ListsSkills lists the skills before each step, outside the turn, as the GUI does when a person types "/".
	ListsSkills bool
}

// Agent is a running DSH and the conversation with its main agent.
type Agent struct {
	*model.Session
	// Companions holds the conversations of [Options.Companions], by workspace.
	Companions map[string]*model.Session
	// Model accepts subagents and records every request.
	Model *model.Server
	// Started is when DSH was launched.
	Started time.Time

	kill   context.CancelFunc
	exited chan struct{}
	// Set once exited is closed:
	output  bytes.Buffer
	exitErr error
}

// Start runs DSH and waits for its first request. The caller must close the agent.
func (in *Install) Start(opts Options) (*Agent, error) {
	patchArgs, err := in.patch(opts)
	if err != nil {
		return nil, err
	}
	argv := in.dsh(slices.Concat([]string{"--profile", "headless"}, patchArgs, []string{cmp.Or(opts.Task, "Follow the script.")})...)

	alive, died := context.WithCancelCause(context.Background())
	ctx, kill := context.WithCancel(context.Background())
	a := &Agent{Model: model.NewServer(alive), Started: time.Now(), kill: kill, exited: make(chan struct{})}
	cmd := in.prepare(ctx, append([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, opts.Dir}, argv...)...)
	cmd.Env = append(cmd.Env,
		"DEEPSEEK_BASE_URL="+a.Model.URL(),
		"DEEPSEEK_API_KEY="+APIKey,
		"DSH_PERMISSION_MODE="+cmp.Or(opts.Mode, WorkspaceWrite))
	cmd.Env = append(cmd.Env, opts.Env...)
	cmd.Stdout, cmd.Stderr = &a.output, &a.output
	go func() {
		defer close(a.exited)
		a.exitErr = cmd.Run()
		died(fmt.Errorf("DSH has ended (%v) and printed:\n%s", cmd.ProcessState, &a.output))
	}()

	a.Companions = map[string]*model.Session{}
	for range 1 + len(opts.Companions) {
		session, err := a.Model.Accept()
		if err != nil {
			return nil, fmt.Errorf("%w\n%s", err, a.Close())
		}
		// A companion's task is its index.
		if i, err := strconv.Atoi(session.Opening.Notes[0]); err == nil {
			a.Companions[opts.Companions[i]] = session
		} else {
			a.Session = session
		}
	}
	return a, nil
}

// patch writes the changes to DSH's profile that the options ask for, and
// returns the arguments that apply them.
func (in *Install) patch(opts Options) ([]string, error) {
	// Below profiles/, a plugin can import DSH's own packages.
	patchFile, helpersFile := filepath.Join(in.Home, "test.patch.yml"), filepath.Join(in.Home, "profiles", "helpers.mjs")
	patch := opts.Patch
	if opts.Images {
		patch += "- {id: llm-deepseek, config: {models: [{id: deepseek-v4-flash, inputModalities: [text, image]}]}}\n"
	}
	if opts.ListsSkills || opts.Approver || len(opts.Companions) > 0 {
		config, err := json.Marshal(map[string]any{"listsSkills": opts.ListsSkills, "approver": opts.Approver, "allow": Allow, "companions": opts.Companions})
		if err != nil {
			return nil, err
		}
		patch += fmt.Sprintf("- insert: [{id: test-helpers, name: %q, config: %s}]\n", helpersFile, config)
	}
	if patch == "" {
		return nil, nil
	}
	return []string{"--patch", patchFile}, errors.Join(in.writeFile(patchFile, patch), in.writeFile(helpersFile, helpers))
}

// Finish gives the model's final answer and waits for DSH to exit by itself.
func (a *Agent) Finish(answer string) error {
	if err := a.Say(answer); err != nil {
		return err
	}
	select {
	case <-a.exited:
	case <-time.After(exitLimit):
		return fmt.Errorf("DSH still runs %v after the final answer", exitLimit)
	}
	if a.exitErr != nil {
		return fmt.Errorf("DSH failed: %w, and printed:\n%s", a.exitErr, &a.output)
	}
	return nil
}

// Close kills DSH if it still runs, and returns all that it printed.
func (a *Agent) Close() string {
	a.kill()
	<-a.exited
	a.Model.Close()
	return a.output.String()
}
