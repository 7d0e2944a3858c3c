package gui

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dshremote/dshremote"
	"github.com/dshremote/dshremote/anchor"
	"github.com/dshremote/dshremote/machines"
	"github.com/dshremote/dshremote/sshpool"
)

func newServer(t *testing.T) *Server {
	dir := t.TempDir()
	client := dshremote.Open(dshremote.Options{StateDir: dir})
	t.Cleanup(func() { _ = client.Close() })
	return New(client, dir, NewQuestions(nil))
}

func send(t *testing.T, s *Server, endpoint, payload string) string {
	reply, err := json.Marshal(s.Call(t.Context(), endpoint, []byte(payload)))
	if err != nil {
		t.Fatal(err)
	}
	return string(reply)
}

func TestAFormCannotNameALocalCommand(t *testing.T) {
	s := newServer(t)
	for fields, code := range map[string]string{
		`"host": "box", "options": ["ProxyCommand=id"]`:              "request",
		`"host": "box", "sshConfig": "/tmp/config"`:                  "request",
		`"host": "-oProxyCommand=id"`:                                "host",
		`"host": "ssh -o ProxyCommand=id box"`:                       "host",
		`"host": "ssh://-F/tmp/config"`:                              "host",
		`"host": "$(id)"`:                                            "host",
		`"host": "box", "user": "-oProxyCommand=id"`:                 "user",
		`"host": "box", "user": "me$IFS-v"`:                          "user",
		`"host": "box", "jump": ["me$IFS-v@gate"]`:                   "jump",
		`"host": "box", "user": "a;id"`:                              "user",
		`"host": "box", "user": "ssh://me"`:                          "user",
		`"distro": "Ubuntu", "user": "me --exec id"`:                 "user",
		`"distro": "--shutdown"`:                                     "user",
		`"host": "box", "port": "22 -F x"`:                           "port",
		`"host": "box", "jump": ["-oProxyCommand=id"]`:               "jump",
		`"host": "box", "jump": ["gate,-F"]`:                         "jump",
		`"host": "box", "name": "<b>x</b>"`:                          "name",
		`"host": "box", "color": "red;background:url(x)"`:            "",
		`"host": "box", "login": "key", "keyFile": "-- PRIVATE KEY"`: "keyFile",
	} {
		for endpoint, payload := range map[string]string{"save": "{" + fields + "}", "test": `{"form": {` + fields + "}}"} {
			if reply := send(t, s, endpoint, payload); !strings.HasPrefix(reply, `{"problem":{"code":"`+code+`"`) {
				t.Errorf("%s of %s: want the problem %q, got %s", endpoint, fields, code, reply)
			}
		}
	}
	if saved, err := s.client.Machines.List(); len(saved) > 0 || err != nil {
		t.Errorf("saved %v, %v", saved, err)
	}
}

func TestOptionsAreKeptButNeverShown(t *testing.T) {
	s := newServer(t)
	before, err := s.client.Machines.Add(machines.Machine{
		Name: "box", Destination: "me@box:2222", Identities: []string{"/a", "/b"}, Password: true, Strict: true,
		SSHConfig: "/hidden/config", Options: []string{"ProxyCommand=hidden"},
	})
	if err != nil {
		t.Fatal(err)
	}
	edited := formOf(before)
	edited.Name = "renamed"
	payload, _ := json.Marshal(edited)
	send(t, s, "save", string(payload))
	after, err := s.client.Machines.ByName("renamed")
	if err != nil || s.client.Machines.Settings(after) != s.client.Machines.Settings(before) {
		t.Errorf("a new name changed %v to %v (%v)", before, after, err)
	}
	for endpoint, payload := range map[string]string{"watch": `{}`, "parse": `{"text": "ssh -F hidden -oProxyCommand=hidden box"}`} {
		if reply := send(t, s, endpoint, payload); strings.Contains(reply, "hidden") || !strings.Contains(reply, `"host":"box"`) {
			t.Errorf("%s gave %s", endpoint, reply)
		}
	}
}

var passwordQuestion = sshpool.Question{Kind: sshpool.Password, Machine: "box"}

func TestAQuestionOutlivesAReloadButNotTheLastPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, failed := NewQuestions(nil), make(chan error, 1)
		leave := q.attend()
		go func() {
			_, err := q.Ask(t.Context(), passwordQuestion)
			failed <- err
		}()
		time.Sleep(time.Minute)
		leave()
		time.Sleep(absence / 2)
		leave = q.attend()
		time.Sleep(time.Minute)
		if open, _ := q.pending(); len(open) != 1 {
			t.Errorf("after a reload, %d questions are open", len(open))
		}
		leave()
		if err := <-failed; !errors.Is(err, sshpool.ErrNobodyToAsk) {
			t.Errorf("got %v", err)
		}
		if open, _ := q.pending(); len(open) != 0 {
			t.Error("the question stayed open")
		}
	})
}

type terminal struct{}

func (terminal) Ask(context.Context, sshpool.Question) (sshpool.Answer, error) {
	return sshpool.Answer{Text: "typed"}, nil
}

func TestHeadlessAsksTheTerminal(t *testing.T) {
	if answer, err := NewQuestions(terminal{}).Ask(t.Context(), passwordQuestion); answer.Text != "typed" {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestAFormsPasswordGoesOnceAndOnlyToItsMachine(t *testing.T) {
	q := NewQuestions(terminal{})
	defer q.expect("box", &expectation{password: "from the form"})()
	for _, step := range []struct {
		question sshpool.Question
		want     string
	}{
		{sshpool.Question{Kind: sshpool.Password, Machine: "box", Hop: "gate"}, "typed"},
		{sshpool.Question{Kind: sshpool.Password, Machine: "other"}, "typed"},
		{sshpool.Question{Kind: sshpool.Challenge, Machine: "box"}, "typed"},
		{passwordQuestion, "from the form"},
		{passwordQuestion, "typed"},
	} {
		if answer, err := q.Ask(t.Context(), step.question); answer.Text != step.want {
			t.Errorf("%+v got %q, %v", step.question, answer.Text, err)
		}
	}
}

func TestAFileOnAnSSHMachineIsNotOpenedAsTheLocalOneOfThatPath(t *testing.T) {
	s := newServer(t)
	m, err := s.client.Machines.Add(machines.Machine{Name: "box", Destination: "127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	dir, err := s.client.Anchors.Create(anchor.Place{Machine: m.ID, Path: "/srv/app"})
	if err != nil {
		t.Fatal(err)
	}
	request, _ := json.Marshal(openRequest{Anchor: dir, Path: "/etc/hosts"})
	if reply := send(t, s, "openable", string(request)); !strings.HasPrefix(reply, `{"problem":{"code":"not-openable"`) {
		t.Errorf("got %s", reply)
	}
}
