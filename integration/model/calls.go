package model

import (
	"fmt"
	"maps"
)

// Args are the arguments of a call, by the names in the tool's schema.
type Args map[string]any

// Call is one use of a tool.
type Call struct {
	Tool string
	Args Args
}

// With returns the call with one more argument.
func (c Call) With(name string, value any) Call {
	c.Args = maps.Clone(c.Args)
	c.Args[name] = value
	return c
}

// Escalated returns the call with a request for a wider permission mode.
func (c Call) Escalated(mode, justification string) Call {
	return c.With("sandbox_permissions", mode).With("justification", justification)
}

// String is short enough for a log line.
func (c Call) String() string {
	return fmt.Sprintf("%s %.300s", c.Tool, fmt.Sprintf("%#v", c.Args)[len("model.Args"):])
}

// Read reads a text file.
func Read(path string) Call { return Call{"read", Args{"file_path": path}} }

// ReadImage shows the model a picture.
func ReadImage(path string) Call { return Call{"read_image", Args{"file_path": path}} }

// Write creates or replaces a file.
func Write(path, content string) Call {
	return Call{"write", Args{"file_path": path, "content": content}}
}

// Edit replaces text in a file.
func Edit(path, old, replacement string) Call {
	return Call{"edit", Args{"file_path": path, "old_string": old, "new_string": replacement}}
}

// Editor gives str_replace_editor a command: view, create, str_replace or insert.
func Editor(command, path string) Call {
	return Call{"str_replace_editor", Args{"command": command, "path": path}}
}

// Glob finds files by name.
func Glob(pattern string) Call { return Call{"glob", Args{"pattern": pattern}} }

// Grep finds lines in files.
func Grep(pattern string) Call { return Call{"grep", Args{"pattern": pattern}} }

// Bash runs a command.
func Bash(command string) Call {
	return Call{"bash", Args{"command": command, "description": "Run a command"}}
}

// Background starts a command as a job.
func Background(command string) Call { return Bash(command).With("run_in_background", true) }

// JobOutput reads what a job has printed since the last read.
func JobOutput(id string) Call { return Call{"job_output", Args{"job_id": id}} }

// JobWait is JobOutput once the job has ended.
func JobWait(id string) Call { return JobOutput(id).With("wait", true) }

// JobKill ends a job.
func JobKill(id string) Call { return Call{"job_kill", Args{"job_id": id}} }

// JobList lists the agent's jobs.
func JobList() Call { return Call{"job_list", Args{}} }

// Subagent delegates a task and waits for its answer.
func Subagent(prompt string) Call {
	return Call{"subagent", Args{"description": "Delegate", "prompt": prompt, "run_in_background": false}}
}
