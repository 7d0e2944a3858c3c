package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
)

// Story is a script that drives the page with rig.mjs.
type Story struct {
	// Script is its file.
	Script string
	// Home is an empty folder, for what Chromium keeps.
	Home string
	// Log gets what it prints about a failure.
	Log io.Writer
	// Do carries out one of its requests to the world.
	Do func(verb string, args []string) (result any, err error)
}

// Tell runs the script, which writes requests to its stdout and reads the replies from its stdin.
// It uses the node in the folder tools, which `make setup` fills.
func (s Story) Tell(ctx context.Context, tools string) error {
	cmd := exec.CommandContext(ctx, tools+"/node/bin/node", s.Script)
	cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+s.Home), s.Log
	replies, repliesErr := cmd.StdinPipe()
	requests, requestsErr := cmd.StdoutPipe()
	if err := errors.Join(repliesErr, requestsErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	for decoder, encoder := json.NewDecoder(requests), json.NewEncoder(replies); ; {
		var words []string
		if decoder.Decode(&words) != nil {
			return cmd.Wait()
		}
		result, err := s.Do(words[0], words[1:])
		reply := map[string]any{"result": result}
		if err != nil {
			reply["error"] = err.Error()
		}
		if err := encoder.Encode(reply); err != nil {
			return errors.Join(err, cmd.Wait())
		}
	}
}
