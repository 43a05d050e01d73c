package coordinator

import (
	"cmp"
	"flag"
	"go/build"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// These are only defaults: the command line is parsed later.
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "500")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestTheCoordinatorKnowsNoBrowserAndNoOtherPackageOfOurs(t *testing.T) {
	everyFile := build.Default
	everyFile.UseAllFiles = true
	pkg, err := everyFile.ImportDir(".", 0)
	if err != nil || len(pkg.Imports) == 0 {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if first, _, _ := strings.Cut(path, "/"); first == "syscall" || first == "savestone" || strings.Contains(first, ".") {
			t.Errorf("it imports %s", path)
		}
	}
}

func TestRestoreOrderIsPhaseThenPriorityThenListAdjustedByAfter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, keys := &game{}, []string{}
		var specs []*Spec
		for i := range rapid.IntRange(0, 8).Draw(t, "count") {
			keys = append(keys, strconv.Itoa(i))
			specs = append(specs, &g.add(Spec{
				Key:      keys[i],
				Phase:    rapid.SampledFrom([]Phase{BeforeActors, AfterSpawn, AfterProperties, Final}).Draw(t, "phase"),
				Priority: rapid.SampledFrom([]float64{0, 1, -0.5}).Draw(t, "priority"),
				After:    []string{"not registered"},
			}).spec)
		}
		// Edges that follow one hidden order can form no cycle.
		hidden := rapid.Permutation(specs).Draw(t, "hidden")
		for i, later := range hidden {
			for _, earlier := range hidden[:i] {
				if earlier.Phase <= later.Phase && rapid.Bool().Draw(t, "after") {
					later.After = append(later.After, earlier.Key)
				}
			}
		}

		// At each turn, the first by phase, priority and list that waits for nothing.
		var want []string
		for left := slices.Clone(specs); len(left) > 0; {
			ready := slices.DeleteFunc(slices.Clone(left), func(s *Spec) bool {
				return slices.ContainsFunc(left, func(other *Spec) bool { return slices.Contains(s.After, other.Key) })
			})
			next := slices.MinFunc(ready, func(a, b *Spec) int {
				return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Priority, b.Priority))
			})
			want, left = append(want, "restore "+next.Key), slices.DeleteFunc(left, func(s *Spec) bool { return s == next })
		}
		_, err := g.restore(saved(rapid.Permutation(keys).Draw(t, "order in the save")...), false)
		if got := g.changes(); err != nil || got != strings.Join(want, ", ") {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}

func TestAnOrderThatCannotBeMetIsRefusedWithItsKeys(t *testing.T) {
	for name, specs := range map[string][]Spec{
		"a repeated key":   {{Key: "a"}, {Key: "a"}},
		"after itself":     {{Key: "a", After: []string{"a"}}},
		"a cycle":          {{Key: "a", After: []string{"b"}}, {Key: "b", After: []string{"c"}}, {Key: "c", After: []string{"a"}}},
		"against a phase":  {{Key: "a", After: []string{"b"}}, {Key: "b", Phase: Final}},
		"against its role": {{Key: "a", Role: "bag", After: []string{"b"}}, {Key: "b", Follows: []string{"bag"}}},
	} {
		t.Run(name, func(t *testing.T) {
			g := gameOf("bystander")
			var keys []string
			for _, spec := range specs {
				keys = append(keys, strconv.Quote(g.add(spec).spec.Key))
			}
			_, err := g.restore(saved("a", "bystander"), false)
			wantError(t, err, InvalidArgument, keys...)
			equal(t, g.changes(), "")
		})
	}
}

func TestAFollowerRunsAfterItsRoleEvenInALaterPhaseOrAfterAFailure(t *testing.T) {
	g := &game{}
	g.add(Spec{Key: "jobs", Follows: []string{"bag"}, Priority: -9})
	g.add(Spec{Key: "chest", Role: "bag", Phase: Final})
	g.fail("restore chest", errRefused)
	report, _ := g.restore(saved("jobs", "chest"), false)
	equal(t, statuses(report), "chest unapplied, jobs restored")
}
