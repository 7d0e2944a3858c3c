//go:build linux

package parity

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/dshremote/dshremote/integration/dsh"
	"github.com/dshremote/dshremote/integration/model"
	"github.com/dshremote/dshremote/integration/testhost"
)

// scene is what a script starts from.
type scene struct {
	// machine describes both far machines.
	machine testhost.Config
	// setup and then rootSetup are shell scripts that run on both, in /srv/app.
	setup, rootSetup string
	// deskSetup runs where each DSH runs, in its home.
	deskSetup string
	// dsh.Dir is the workspace on the machine, and defaults to /srv/app.
	dsh dsh.Options
	// local makes the plugin's session a local one, on its own client.
	local bool
	// oneConnection refuses any connection after DSH's first.
	oneConnection bool
	// wsl reaches the machine through the stand-in wsl.exe.
	wsl bool
}

// decoy is the content of files on the client that a remote session must never show.
const decoy = "DECOY-ON-THE-CLIENT"

// twin drives stock DSH and the plugin in step, and fails the test where they differ.
type twin struct {
	t           *testing.T
	stock, ours *side
	// notes holds the last turn's messages other than results, joined.
	notes string

	scene   scene
	anchor  string               // empty unless ours is remote
	client  map[string]fileState // the client's files that must not change
	created map[string]bool      // real paths of the files that file tools made
	differs []string             // paths that the script checks by itself
}

// play runs a script on a twin, and then compares the two machines.
func play(t *testing.T, sc scene, script func(p *twin)) {
	t.Helper()
	t.Parallel()
	sc.dsh.Dir = cmp.Or(sc.dsh.Dir, testhost.Project)
	sc.machine.Shares = kit.Shares()
	p := &twin{t: t, scene: sc, created: map[string]bool{}}
	p.stock = p.startStock("stock")
	switch {
	case *oracleOnly:
		p.ours = p.startStock("second stock")
	case sc.local:
		p.ours = p.startLocal()
	default:
		p.ours = p.startRemote()
	}
	p.compare(nil, p.stock.Opening, p.ours.Opening)
	script(p)
	p.finish()
}

func (p *twin) login() string {
	if p.scene.machine.RootLogin {
		return testhost.Root
	}
	return testhost.User
}

func (p *twin) launch(s *side, in *dsh.Install, dir string) *side {
	p.t.Helper()
	_, err := s.desk.Run(s.account, "cd "+in.Home+"\n"+p.scene.deskSetup)
	check(p.t, err)
	opts := p.scene.dsh
	opts.Dir = dir
	s.agent = start(p.t, in, opts)
	s.talk = s.Session
	return s
}

func (p *twin) furnish(m *testhost.Machine) {
	p.t.Helper()
	m.Sh(p.t, p.scene.setup)
	m.RootSh(p.t, p.scene.rootSetup)
}

func (p *twin) startStock(name string) *side {
	p.t.Helper()
	m := testhost.New(p.t, p.scene.machine).Machine
	p.furnish(m)
	in, err := kit.Stock(m, p.login())
	check(p.t, err)
	return p.launch(&side{name: name, machine: m, desk: m, account: p.login()}, in, p.scene.dsh.Dir)
}

func (p *twin) startLocal() *side {
	p.t.Helper()
	m := testhost.New(p.t, p.scene.machine).Machine
	p.furnish(m)
	in, err := kit.WithPlugin(m, p.login())
	check(p.t, err)
	return p.launch(&side{name: "plugin", machine: m, desk: m, account: p.login()}, in, p.scene.dsh.Dir)
}

func (p *twin) startRemote() *side {
	p.t.Helper()
	host := testhost.New(p.t, p.scene.machine)
	p.furnish(host.Machine)
	client := newClient(p.t)
	addr := host.Addr
	if p.scene.oneConnection {
		relay := testhost.NewRelay(p.t, addr, 0)
		defer relay.Refuse()
		addr = relay.Addr
	}
	var err error
	if p.scene.wsl || *overWSL {
		p.anchor, err = connectDistro(p.t, client, host.Machine, host.Login, p.scene.dsh.Dir)
	} else {
		p.anchor, err = client.Connect("box", host, addr, p.scene.dsh.Dir)
	}
	check(p.t, err)
	// The client has the project's path too, and keeps DSH's home inside a repository.
	client.RootSh(p.t, fmt.Sprintf(`chown %s /srv/app; mkdir .git /run/.git
		for f in AGENTS.md a.txt /srv/AGENTS.md /run/AGENTS.md; do echo %s >$f; done`, dsh.ClientAccount, decoy))
	p.client, err = snapshot(client.Machine, "/srv", p.anchor)
	check(p.t, err)
	return p.launch(&side{name: "plugin", machine: host.Machine, desk: client.Machine, account: dsh.ClientAccount}, client.Install, p.anchor)
}

func (p *twin) sides() []*side { return []*side{p.stock, p.ours} }

// sh runs a script on both machines, behind the agents' backs.
func (p *twin) sh(script string) {
	p.t.Helper()
	for _, s := range p.sides() {
		s.machine.Sh(p.t, script)
	}
}

// same makes a call on both sides and returns the result, with random names masked.
// The wants, as for expect, pin what the call is meant to exercise.
func (p *twin) same(call model.Call, wants ...string) string {
	p.t.Helper()
	p.send(call)
	return p.collect(call, wants...)
}

// collect is the second half of same, after send.
func (p *twin) collect(call model.Call, wants ...string) string {
	p.t.Helper()
	stock, ours := p.await(1)
	if p.compare([]model.Call{call}, stock, ours) {
		expect(p.t, call, ours.Results[0], wants...)
	}
	expect(p.t, fmt.Sprint("the script is wrong about stock DSH: ", call), stock.Results[0], wants...)
	return stock.Results[0]
}

// together makes several calls in one step, and returns their results, joined.
func (p *twin) together(calls ...model.Call) string {
	p.t.Helper()
	p.send(calls...)
	stock, ours := p.await(len(calls))
	p.compare(calls, stock, ours)
	return strings.Join(stock.Results, "\n")
}

// differ makes a call whose results differ on purpose, and checks each.
func (p *twin) differ(call model.Call, wantStock, wantOurs string) {
	p.t.Helper()
	p.send(call)
	stock, ours := p.await(1)
	expect(p.t, fmt.Sprint("stock: ", call), stock.Results[0], wantStock)
	expect(p.t, fmt.Sprint("plugin: ", call), ours.Results[0], wantOurs)
}

// until repeats a call on each side until it has shown want, in a result or a notice.
func (p *twin) until(call model.Call, want string) {
	p.t.Helper()
	for _, s := range p.sides() {
		testhost.Eventually(p.t, func() error {
			turn, err := s.talk.Step(call)
			check(p.t, err)
			if shown := strings.Join(append(turn.Results, turn.Notes...), "\n"); !strings.Contains(shown, want) {
				return fmt.Errorf("%s: %v never showed %q; last: %s", s.name, call, want, shown)
			}
			return nil
		})
	}
}

// told checks the messages that came with the last turn.
func (p *twin) told(wants ...string) {
	p.t.Helper()
	expect(p.t, "messages to the model", p.notes, wants...)
}

// delegate makes a call that starts a subagent, and runs script as that subagent.
func (p *twin) delegate(call model.Call, script func()) {
	p.t.Helper()
	p.send(call)
	for _, s := range p.sides() {
		var err error
		s.talk, err = s.Model.Accept()
		check(p.t, err)
	}
	p.compare(nil, p.stock.talk.Opening, p.ours.talk.Opening)
	script()
	for _, s := range p.sides() {
		check(p.t, s.talk.Say("The subagent is done."))
		s.talk = s.Session
	}
	p.collect(call, "The subagent is done.")
}

func (p *twin) send(calls ...model.Call) {
	p.t.Helper()
	for _, s := range p.sides() {
		check(p.t, s.talk.Send(s.unmask(calls)...))
	}
}

func (p *twin) await(results int) (stock, ours model.Turn) {
	p.t.Helper()
	var turns []model.Turn
	for _, s := range p.sides() {
		turn, err := s.talk.Await()
		if err != nil || len(turn.Results) != results {
			p.t.Fatalf("%s gave %d of %d results: %v", s.name, len(turn.Results), results, err)
		}
		for i, result := range turn.Results {
			turn.Results[i] = s.mask(result)
		}
		turns = append(turns, turn)
	}
	p.noteCreations(turns[0].Results)
	return turns[0], turns[1]
}

// isJobNotice tells the one message whose place in the conversation is a matter of timing.
func isJobNotice(note string) bool { return strings.HasPrefix(note, "background job ") }

// machineSection is all that the plugin adds to a remote session's system prompt.
var machineSection = regexp.MustCompile(`\n\nThis session works on the remote machine (.+\n)*.+`)

// compare reports whether the two models were shown the same.
func (p *twin) compare(calls []model.Call, stock, ours model.Turn) bool {
	p.t.Helper()
	equal := true
	same := func(what any, stock, ours string) {
		p.t.Helper()
		if stock != ours {
			equal = false
			p.t.Errorf("%v\n%s", what, contrast(stock, ours))
		}
	}
	for i, call := range calls {
		same(call, inFixedOrder(call.Tool, stock.Results[i]), inFixedOrder(call.Tool, ours.Results[i]))
	}
	p.notes = strings.Join(slices.DeleteFunc(stock.Notes, isJobNotice), "\n---\n")
	same(fmt.Sprint("messages after ", calls), p.notes, strings.Join(slices.DeleteFunc(ours.Notes, isJobNotice), "\n---\n"))
	if p.anchor != "" {
		ours.System = machineSection.ReplaceAllString(ours.System, "")
	}
	same("system prompt", stock.System, ours.System)
	same("tool schemas", stock.Tools, ours.Tools)
	return equal
}

// contrast shows two texts from shortly before their first difference.
func contrast(stock, ours string) string {
	common := 0
	for common < min(len(stock), len(ours)) && stock[common] == ours[common] {
		common++
	}
	from := max(0, common-200)
	return fmt.Sprintf("from byte %d\n stock: %.700q\nplugin: %.700q", from, stock[from:], ours[from:])
}

var creation = regexp.MustCompile(`(?s)^<path>(.*)</path>.*Created file|^New file created successfully at: (.*)`)

// noteCreations records the files that file tools say they made.
func (p *twin) noteCreations(results []string) {
	p.t.Helper()
	for _, result := range results {
		if match := creation.FindStringSubmatch(result); match != nil {
			name := match[1] + match[2]
			if !path.IsAbs(name) {
				name = p.scene.dsh.Dir + "/" + name
			}
			resolved, err := p.stock.machine.Command(p.t.Context(), testhost.Root, "realpath", "-mz", name).Output()
			check(p.t, err)
			p.created[strings.TrimSuffix(string(resolved), "\x00")] = true
		}
	}
}

// finish ends both agents and compares what they left.
func (p *twin) finish() {
	p.t.Helper()
	for _, s := range p.sides() {
		check(p.t, s.Finish("Done."))
		awaitNoProcess(p.t, s.machine, testhost.User, "")
	}
	if p.anchor != "" {
		p.ours.neverSaw(dsh.MachineHome+"/dshremote", decoy, dsh.APIKey)
		awaitNoProcess(p.t, p.ours.desk, dsh.ClientAccount, "")
		client, err := snapshot(p.ours.desk, "/srv", p.anchor)
		check(p.t, err)
		if diff := gocmp.Diff(p.client, client); diff != "" {
			p.t.Errorf("the client's own files changed (-before +after):\n%s", diff)
		}
	}
	// Clean-up on the machine may follow DSH's exit by a moment.
	testhost.Eventually(p.t, p.compareFiles)
}

func (p *twin) compareFiles() error {
	want, err := snapshot(p.stock.machine, writable...)
	if err != nil {
		return err
	}
	got, err := snapshot(p.ours.machine, writable...)
	if err != nil {
		return err
	}
	// On purpose, a new remote file takes the machine's umask where stock DSH gives 0600.
	for name := range p.created {
		if file := want[name]; p.anchor != "" && file.Mode == "-rw-------" {
			file.Mode = "-rw-r--r--"
			want[name] = file
		}
	}
	for _, name := range p.differs {
		delete(want, name)
		delete(got, name)
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		return fmt.Errorf("the files differ (-stock +plugin):\n%s", diff)
	}
	return nil
}
