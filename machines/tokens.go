package machines

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

var variablePattern = regexp.MustCompile(`\$\{\w+\}`)

// tokens expands what ssh -G leaves as written; see TOKENS in ssh_config(5).
type tokens struct{ replacer *strings.Replacer }

func newTokens(e Endpoint, alias, proxyJump string) tokens {
	home, _ := sshHomes()
	localHost, _ := os.Hostname()
	shortHost, _, _ := strings.Cut(localHost, ".")
	port := strconv.Itoa(e.Port)
	hash := sha1.Sum([]byte(localHost + e.Host + port + e.User + proxyJump))
	return tokens{strings.NewReplacer(
		"%%", "%", "%C", fmt.Sprintf("%x", hash), "%d", home, "%h", e.Host, "%i", strconv.Itoa(os.Getuid()),
		"%j", proxyJump, "%k", cmp.Or(e.HostKeyAlias, alias), "%L", shortHost, "%l", localHost, "%n", alias,
		"%p", port, "%r", e.User, "%u", localUser(),
		"__PROGRAMDATA__", os.Getenv("ProgramData"), // Windows OpenSSH's name for that folder.
	)}
}

func (t tokens) expand(text string) string { return t.replacer.Replace(text) }

func (t tokens) path(text string) string {
	return variablePattern.ReplaceAllStringFunc(sshPath(t.expand(text)), os.ExpandEnv)
}

func localUser() string {
	account, err := user.Current()
	if err != nil {
		return os.Getenv("USER")
	}
	return account.Username[strings.LastIndex(account.Username, `\`)+1:] // Windows puts the domain first.
}
