// Command wslexe is the stand-in's wsl.exe. It only relays: what it says and does
// is decided by the fakewsl.Computer that is named in the file beside it.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
)

func main() {
	status, err := relay()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stand-in wsl.exe:", err)
		status = 99
	}
	os.Exit(status)
}

func relay() (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	contact, err := os.ReadFile(self + ".contact")
	if err != nil {
		return 0, err
	}
	address, token, _ := strings.Cut(string(contact), " ")
	control, err := net.Dial("tcp", address)
	if err != nil {
		return 0, err
	}
	defer control.Close()
	if err := json.NewEncoder(control).Encode(map[string]any{"Token": token, "Args": os.Args[1:], "Env": os.Environ()}); err != nil {
		return 0, err
	}
	answers := json.NewDecoder(control)
	if err := answers.Decode(&address); err != nil {
		return 0, err
	}
	var streams [3]net.Conn
	for i := range streams {
		if streams[i], err = net.Dial("tcp", address); err != nil {
			return 0, err
		}
	}
	go func() {
		pass(streams[0], os.Stdin)
		_ = streams[0].(*net.TCPConn).CloseWrite()
	}()
	var outputs sync.WaitGroup
	outputs.Go(func() { pass(os.Stdout, streams[1]) })
	outputs.Go(func() { pass(os.Stderr, streams[2]) })
	outputs.Wait()
	err = answers.Decode(&status)
	return status, err
}

// pass hides both ends from io.Copy, whose shortcuts do not all work under Wine.
func pass(to io.Writer, from io.Reader) {
	_, _ = io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
}
