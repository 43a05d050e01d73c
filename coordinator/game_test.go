package coordinator

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

var errRefused = errors.New("refused")

// game is a list of participants that write down what is done to them.
type game struct {
	participants []Participant
	calls        []string
	// failures holds, by call, the errors that it returns in turn.
	failures map[string][]error
}

// fake saves one string, and nothing while that is empty.
type fake struct {
	game  *game
	spec  Spec
	value string
	// context is that of its last restore.
	context Context
	// provisional is set between Spawn and Commit or Unspawn.
	spawns, provisional bool
}

func (g *game) add(spec Spec) *fake {
	if spec.Version == 0 {
		spec.Version, spec.MinVersion = 1, 1
	}
	f := &fake{game: g, spec: spec, value: "live " + spec.Key, spawns: spec.Phase == Properties}
	g.participants = append(g.participants, f)
	return f
}

func (g *game) fail(call string, errs ...error) {
	if g.failures == nil {
		g.failures = map[string][]error{}
	}
	g.failures[call] = append(g.failures[call], errs...)
}

func (f *fake) call(verb string) (err error) {
	g, call := f.game, verb+" "+f.spec.Key
	if g.calls = append(g.calls, call); len(g.failures[call]) > 0 {
		err, g.failures[call] = g.failures[call][0], g.failures[call][1:]
	}
	return err
}

// called returns the calls that begin with any of the verbs.
func (g *game) called(verbs ...string) string {
	var calls []string
	for _, call := range g.calls {
		for _, verb := range verbs {
			if strings.HasPrefix(call, verb+" ") {
				calls = append(calls, call)
			}
		}
	}
	return strings.Join(calls, ", ")
}

func (g *game) changes() string { return g.called("restore", "spawn", "unspawn", "commit") }

func (f *fake) Spec() *Spec { return &f.spec }

func (f *fake) Capture() (Draft, error) {
	if err := f.call("capture"); err != nil || f.value == "" {
		return nil, err
	}
	value := f.value
	return func(Payload, *Notes, Pause) (Payload, error) { return Bytes(value), f.call("draft") }, nil
}

func (f *fake) Open(section Section, _ Pause) (Staged, error) {
	s := &staged{f, string(section.Payload.(Bytes))}
	if f.spawns {
		return spawner{s}, f.call("open")
	}
	return s, f.call("open")
}

type staged struct {
	*fake
	incoming string
}

func (s *staged) Migrate(from int) error {
	s.incoming += fmt.Sprint(" +", from)
	return s.call("migrate")
}

func (s *staged) Validate(*Notes, Pause) error { return s.call("validate") }

func (s *staged) Restore(ctx *Context) error {
	err := s.call("restore")
	if _, partial := errors.AsType[PartialError](err); partial {
		s.value = "torn"
	} else if err == nil {
		s.value, s.context = s.incoming, *ctx
	}
	return err
}

type spawner struct{ *staged }

func (s spawner) Spawn(*Context) error  { return s.leave(true, "spawn") }
func (s spawner) Unspawn() error        { return s.leave(false, "unspawn") }
func (s spawner) Commit(*Context) error { return s.leave(false, "commit") }

func (s spawner) leave(provisional bool, verb string) error {
	err := s.call(verb)
	s.provisional = provisional || s.provisional && err != nil
	return err
}

func saved(keys ...string) (sections []Section) {
	for _, key := range keys {
		sections = append(sections, Section{Key: key, Version: 1, Payload: Bytes("saved " + key)})
	}
	return sections
}

func (g *game) capture(past Past, omit ...string) ([]Section, *Report, error) {
	report := &Report{}
	sections, err := Take(g.participants, omit).Compose(past, report, nil)
	return sections, report, err
}

func (g *game) restore(sections []Section, atomic bool) (*Report, error) {
	report := &Report{}
	plan, err := Preflight(sections, g.participants, report, nil)
	if err == nil {
		err = plan.Apply(Merge, atomic)
	}
	return report, err
}

func statuses(r *Report) string {
	var entries []string
	for _, entry := range r.Entries {
		entries = append(entries, entry.Key+" "+string(entry.Status))
	}
	return strings.Join(entries, ", ")
}

func payloads(sections []Section) string {
	var list []string
	for _, section := range sections {
		list = append(list, string(section.Payload.(Bytes)))
	}
	return strings.Join(list, ", ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func wantError(t *testing.T, err error, code Code, mentions ...string) {
	t.Helper()
	if err == nil || CodeOf(err) != code {
		t.Fatalf("got %q: %v; want %q", CodeOf(err), err, code)
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not mention %s", err, text)
		}
	}
}

func gameOf(keys ...string) *game {
	g := &game{}
	for _, key := range keys {
		g.add(Spec{Key: key})
	}
	return g
}
