package coordinator

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var levelKeys = []string{"room", "links", "actors", "bag", "camera"}

// level has one participant in each phase, listed backwards.
func level() (*game, map[string]*fake) {
	g, fakes := &game{}, map[string]*fake{}
	for phase, key := range slices.Backward(levelKeys) {
		fakes[key] = g.add(Spec{Key: key, Phase: Phase(phase)})
	}
	return g, fakes
}

func TestEverySectionIsValidatedBeforeThePhasesRunWithoutAPause(t *testing.T) {
	g, _ := level()
	plan, _ := Preflight(saved(levelKeys...), g.participants, &Report{}, func() { equal(t, g.changes(), "") })
	equal(t, []any{strings.Count(g.called("validate"), "validate"), g.changes()}, []any{5, ""})
	equal(t, plan.Apply(Replace, false), nil)
	equal(t, g.changes(), "restore room, spawn actors, restore links, restore actors, restore bag, restore camera, commit actors")
	equal(t, g.participants[0].(*fake).context.Mode, Replace)
}

func TestWhetherAnythingChangedPicksTheList(t *testing.T) {
	for _, c := range []struct {
		call string
		err  error
		want Status
	}{
		{"open b", errRefused, Unapplied},
		{"validate b", errRefused, Unapplied},
		{"validate b", PartialError("but nothing has changed"), Unapplied},
		{"restore b", errRefused, Unapplied},
		{"restore b", fmt.Errorf("wrapped: %w", PartialError("half")), PartiallyApplied},
	} {
		g := gameOf("a", "b", "c")
		g.add(Spec{Key: "d", After: []string{"b"}})
		g.fail(c.call, c.err)
		report, err := g.restore(saved("a", "b", "c", "d"), false)
		equal(t, []any{statuses(report), report.Partial, report.Torn, err}, []any{"a restored, b " + string(c.want) + ", c restored, d unapplied", true, false, nil})
		equal(t, payloads(slices.Concat(report.PartiallyApplied, report.Unapplied)), "saved b, saved d")
		equal(t, len(report.PartiallyApplied) == 1, c.want == PartiallyApplied)
	}
}

func TestVersions(t *testing.T) {
	for _, c := range []struct {
		saved, told int
		value, code string
	}{
		{saved: 6, value: "live a", code: "newer-version"},
		{saved: 5, told: 5, value: "old"},
		{saved: 4, told: 4, value: "old"},
		{saved: 2, told: 4, value: "old +2 +3", code: "migrated"},
		{saved: 0, value: "live a", code: "no-migration"},
	} {
		g := &game{}
		a := g.add(Spec{Key: "a", Version: 5, MinVersion: 4, Steps: []int{0, 2, 3, 4}})
		sections := []Section{{Key: "a", Version: c.saved, Payload: Bytes("old")}}
		report, _ := g.restore(sections, false)
		code := append(report.Messages, Message{})[0].Code
		equal(t, []any{a.context.Version, a.value, code, report.Migrated}, []any{c.told, c.value, c.code, c.told == 4})
		if c.told == 0 {
			equal(t, []any{report.Unapplied, len(g.calls)}, []any{sections, 0})
		}
	}
}

func TestAMigratedSectionThatFailsIsReportedAsItWasSaved(t *testing.T) {
	for _, call := range []string{"migrate a", "validate a", "restore a"} {
		g := &game{}
		g.add(Spec{Key: "a", Version: 2, MinVersion: 2, Steps: []int{1}})
		g.fail(call, errRefused)
		report, _ := g.restore(saved("a"), false)
		equal(t, report.Unapplied, saved("a"))
	}
}

func TestMapPolicies(t *testing.T) {
	report := &Report{}
	wantError(t, RequireMap.Check("crypt", "town", report), WrongMap, `"crypt"`, `"town"`)
	wantError(t, MapPolicy("").Check("crypt", "town", report), WrongMap)
	equal(t, []any{RequireMap.Check("town", "town", report), IgnoreMap.Check("crypt", "town", report), len(report.Messages)}, []any{nil, nil, 0})
	equal(t, []any{WarnMap.Check("crypt", "town", report), report.Severity(), report.Partial}, []any{nil, Warning, false})
}

func TestPreflightFailsForWhatIsRequiredBeforeAnythingChanges(t *testing.T) {
	required := func(key string, version int) Section {
		return Section{Key: key, Version: version, Required: true, Payload: Bytes("x")}
	}
	for name, c := range map[string]struct {
		requires bool
		extra    []Section
		code     Code
	}{
		"no section":               {true, nil, MissingRequired},
		"no participant":           {false, []Section{required("camera2", 1)}, UnknownRequired},
		"an invalid section":       {true, saved("camera"), RequiredFailed},
		"required by the save":     {false, []Section{required("camera", 1)}, RequiredFailed},
		"a newer required section": {false, []Section{required("camera", 2)}, RequiredFailed},
	} {
		t.Run(name, func(t *testing.T) {
			g, fakes := level()
			fakes["camera"].spec.Required = c.requires
			g.fail("validate camera", errRefused)
			report, err := g.restore(append(saved(levelKeys[:4]...), c.extra...), false)
			wantError(t, err, c.code, `"camera`)
			equal(t, []any{g.changes(), report.Torn, report.Unapplied[:4]}, []any{"", false, saved(levelKeys[:4]...)})
		})
	}
}

func TestARequiredFailureStopsThePhasesAndRemovesTheSpawns(t *testing.T) {
	g, fakes := level()
	fakes["links"].spec.Required = true
	g.fail("restore links", errRefused)
	report, err := g.restore(saved(levelKeys...), false)
	wantError(t, err, RequiredFailed, `changing "room"`, `"links"`)
	equal(t, g.changes(), "restore room, spawn actors, restore links, unspawn actors")
	equal(t, statuses(report), "room restored, links unapplied, actors unapplied, bag unapplied, camera unapplied")
	equal(t, []any{fakes["room"].value, report.Torn}, []any{"saved room", true})
}

var levelSteps = []string{"restore room", "spawn actors", "restore links", "restore actors", "restore bag", "restore camera", "commit actors"}

func TestAnAtomicRestoreIsUndoneWhicheverStepFails(t *testing.T) {
	steps := slices.Clone(levelSteps)
	for _, key := range levelKeys {
		steps = append(steps, "capture "+key, "draft "+key)
	}
	for _, step := range steps {
		for _, failure := range []error{errRefused, PartialError("half")} {
			t.Run(fmt.Sprint(step, " ", failure), func(t *testing.T) {
				g, fakes := level()
				g.fail(step, failure)
				report, err := g.restore(saved(levelKeys...), true)
				wantError(t, err, RolledBack, strings.Fields(step)[1])
				for key, f := range fakes {
					equal(t, []any{f.value, f.provisional}, []any{"live " + key, false})
				}
				equal(t, []any{report.Unapplied, len(report.PartiallyApplied), report.Torn}, []any{saved(levelKeys...), 0, false})
			})
		}
	}
}

func TestAnUndoThatFailsSaysWhatIsHalfApplied(t *testing.T) {
	for name, c := range map[string]struct {
		key   string
		spoil func(*game, map[string]*fake)
	}{
		"its restore fails":   {"links", func(g *game, _ map[string]*fake) { g.fail("restore links", nil, errRefused) }},
		"it captured nothing": {"bag", func(_ *game, fakes map[string]*fake) { fakes["bag"].value = "" }},
		"an owner stays":      {"actors", func(g *game, _ map[string]*fake) { g.fail("unspawn actors", errRefused) }},
	} {
		t.Run(name, func(t *testing.T) {
			g, fakes := level()
			// One failed undo must not keep those that come after it from being undone.
			fakes["camera"].spec.After = []string{"links", "bag"}
			g.fail("restore camera", PartialError("half"))
			c.spoil(g, fakes)
			report, err := g.restore(saved(levelKeys...), true)
			wantError(t, err, RolledBack, fmt.Sprintf("except for %q,", c.key))
			equal(t, []any{payloads(report.PartiallyApplied), report.Torn}, []any{"saved " + c.key, true})
			equal(t, []string{fakes["room"].value, fakes["camera"].value}, []string{"live room", "live camera"})
		})
	}
}
