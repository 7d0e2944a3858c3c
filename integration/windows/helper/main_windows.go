// Command helper plays the programs that dshremote meets on Windows.
//
//	helper agent KEYFILE   serves that key on the pipe of Windows' SSH agent, until stdin ends
//	helper QUESTION        is an SSH_ASKPASS, which answers with $ANSWER
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/sys/windows"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "agent" {
		fmt.Println(os.Getenv("ANSWER"))
	} else if err := serveAgent(os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func serveAgent(keyFile string) error {
	text, err := os.ReadFile(keyFile)
	if err != nil {
		return err
	}
	key, err := ssh.ParseRawPrivateKey(text)
	if err != nil {
		return err
	}
	keys := agent.NewKeyring()
	if err := keys.Add(agent.AddedKey{PrivateKey: key}); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	// go-winio's listener does not work under Wine.
	name := windows.StringToUTF16Ptr(`\\.\pipe\openssh-ssh-agent`)
	for {
		pipe, err := windows.CreateNamedPipe(name, windows.PIPE_ACCESS_DUPLEX, 0, windows.PIPE_UNLIMITED_INSTANCES, 4096, 4096, 0, nil)
		if err != nil {
			return err
		}
		fmt.Println("ready")
		_ = windows.ConnectNamedPipe(pipe, nil) // It also fails if the client was quicker.
		go func() { _ = agent.ServeAgent(keys, os.NewFile(uintptr(pipe), "agent")) }()
	}
}
