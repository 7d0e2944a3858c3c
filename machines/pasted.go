package machines

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The options of ssh(1), by whether they take a value.
const (
	sshSwitches     = "46AaCfGgKkMNnqsTtVvXxYy"
	sshValueOptions = "BbcDEeFIiJLlmOoPpQRSWw"
)

// These options affect the connection and mean the same as an -o setting. The
// rest shape one session (terminal, forwarding, logging) and are dropped.
var sshSettings = map[byte]string{
	'4': "AddressFamily=inet", '6': "AddressFamily=inet6", 'A': "ForwardAgent=yes", 'a': "ForwardAgent=no",
	'b': "BindAddress=", 'c': "Ciphers=", 'm': "MACs=", 'P': "Tag=",
}

// Parse reads a destination, or a whole pasted ssh command line, into a machine
// that has no name yet.
func Parse(text string) (Machine, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$ ")
	if strings.HasPrefix(text, "sshpass ") {
		return Machine{}, errors.New("leave sshpass and the password out: it is asked for at login, and --remember keeps it")
	}
	if distro, isDistro, err := parseDistro(text); isDistro {
		return Machine{Destination: distro.String()}, err
	}
	if fields := strings.Fields(text); len(fields) < 2 || !isSSH(fields[0]) {
		destination, err := ParseDestination(text)
		return Machine{Destination: destination.String()}, err
	}
	words, err := splitWords(text)
	if err != nil {
		return Machine{}, fmt.Errorf("cannot read the ssh command line: %w", err)
	}
	var line sshLine
	if err := line.read(words[1:]); err != nil {
		return Machine{}, fmt.Errorf("cannot read the ssh command line: %w", err)
	}
	line.machine.Destination = line.destination.String()
	_, err = ParseDestination(line.machine.Destination)
	return line.machine, err
}

func isSSH(word string) bool {
	program := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	return program == "ssh" || program == "ssh.exe"
}

// sshLine collects a command line. As in ssh, the first user or port wins.
type sshLine struct {
	machine     Machine
	destination Destination
}

func (l *sshLine) read(words []string) (err error) {
	for len(words) > 0 && err == nil {
		word := words[0]
		words = words[1:]
		switch {
		case word == "--":
		case strings.HasPrefix(word, "-"):
			words, err = l.readOptions(word[1:], words)
		case l.destination.Host != "":
			// Such a command often leads on to another machine or user.
			return fmt.Errorf("it runs the command %q: leave that out", word)
		default:
			var given Destination
			given, err = ParseDestination(word)
			l.destination = Destination{cmp.Or(l.destination.User, given.User), given.Host, cmp.Or(l.destination.Port, given.Port)}
		}
	}
	if err == nil && l.destination.Host == "" {
		return errors.New("it names no host")
	}
	return err
}

// readOptions reads one cluster of letters and returns the words left over.
func (l *sshLine) readOptions(letters string, rest []string) ([]string, error) {
	for i := range len(letters) {
		letter, value := letters[i], letters[i+1:]
		switch {
		case strings.IndexByte(sshSwitches, letter) >= 0:
			if setting, matters := sshSettings[letter]; matters {
				l.machine.Options = append(l.machine.Options, setting)
			}
		case strings.IndexByte(sshValueOptions, letter) < 0:
			return nil, fmt.Errorf("ssh has no option %q", "-"+letters[i:])
		case value != "":
			return rest, l.set(letter, value)
		case len(rest) == 0:
			return nil, fmt.Errorf("-%c needs a value", letter)
		default:
			return rest[1:], l.set(letter, rest[0])
		}
	}
	return rest, nil
}

func (l *sshLine) set(letter byte, value string) error {
	switch letter {
	case 'p':
		port, err := parsePort(value)
		l.destination.Port = cmp.Or(l.destination.Port, port)
		return err
	case 'l':
		l.destination.User = cmp.Or(l.destination.User, value)
	case 'i':
		l.machine.Identities = append(l.machine.Identities, value)
	case 'J':
		if value == "none" {
			l.machine.Options = append(l.machine.Options, "ProxyJump=none")
		} else {
			l.machine.Jump = strings.Split(value, ",")
		}
	case 'F':
		l.machine.SSHConfig = value
	case 'o':
		keyword, argument := cutKeyword(value)
		if short, has := map[string]byte{"port": 'p', "user": 'l', "proxyjump": 'J'}[keyword]; has {
			return l.set(short, argument)
		}
		l.machine.Options = append(l.machine.Options, value)
	default:
		if setting, matters := sshSettings[letter]; matters {
			l.machine.Options = append(l.machine.Options, setting+value)
		}
	}
	return nil
}

// cutKeyword splits an ssh_config line into its lower-case keyword and the rest.
func cutKeyword(line string) (keyword, rest string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t=")
	return strings.ToLower(line[:end]), strings.TrimLeft(line[end:], " \t=")
}

// splitWords splits at white space outside quotes. Unlike in a shell, a
// backslash escapes only white space and quotes, so Windows paths survive.
func splitWords(text string) ([]string, error) {
	runes := []rune(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text))
	var (
		words []string
		word  []rune
		quote rune
	)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && quote != '\'' && i+1 < len(runes) && strings.ContainsRune(` "'`, runes[i+1]):
			i++
			word = append(word, runes[i])
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && unicode.IsSpace(r):
			words, word = append(words, string(word)), nil
		default:
			word = append(word, r)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return slices.DeleteFunc(append(words, string(word)), func(word string) bool { return word == "" }), nil
}
