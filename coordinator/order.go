package coordinator

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Placed is a participant with the phase in which it really runs.
type Placed struct {
	Participant
	Phase Phase
	// first holds the keys that have to run earlier.
	first []string
	index int
}

// Order returns participants in restore order: by phase, then priority, then list order, except that each waits
// for those that it comes after. It refuses a repeated key and an order that cannot be met.
func Order(participants []Participant) ([]Placed, error) {
	placed := make([]Placed, len(participants))
	phases := make(map[string]Phase, len(participants))
	for i, p := range participants {
		placed[i] = place(p, participants)
		placed[i].index = i
		key := p.Spec().Key
		if _, taken := phases[key]; taken {
			return nil, RepeatedKey(key)
		}
		phases[key] = placed[i].Phase
	}
	for i := range placed {
		p := &placed[i]
		for _, key := range p.Spec().After {
			phase, registered := phases[key]
			if !registered {
				continue
			}
			if phase > p.Phase {
				return nil, InvalidArgument.Errorf("%q (phase %v) cannot come after %q (phase %v); change a phase or remove the key from after",
					p.Spec().Key, p.Phase, key, phase)
			}
			p.first = append(p.first, key)
		}
	}
	sort.Slice(placed, func(i, j int) bool {
		a, b := &placed[i], &placed[j]
		return cmp.Or(int(a.Phase-b.Phase), cmp.Compare(a.Spec().Priority, b.Spec().Priority), a.index-b.index) < 0
	})
	return honourAfter(placed)
}

// RepeatedKey is the error for two participants with one key.
func RepeatedKey(key string) error {
	return InvalidArgument.Errorf("two participants have the key %q; unregister one, or give it another key", key)
}

func place(p Participant, all []Participant) Placed {
	placed := Placed{Participant: p, Phase: p.Spec().Phase}
	for _, role := range p.Spec().Follows {
		for _, other := range all {
			if spec := other.Spec(); spec.Role == role {
				placed.Phase = max(placed.Phase, spec.Phase)
				placed.first = append(placed.first, spec.Key)
			}
		}
	}
	return placed
}

func honourAfter(sorted []Placed) ([]Placed, error) {
	ordered := make([]Placed, 0, len(sorted))
	done := make(map[string]bool, len(sorted))
	ready := func(p Placed) bool {
		return !slices.ContainsFunc(p.first, func(key string) bool { return !done[key] })
	}
	var waiting []Placed
	for _, p := range sorted {
		waiting = append(waiting, p)
		for i := slices.IndexFunc(waiting, ready); i >= 0; i = slices.IndexFunc(waiting, ready) {
			ordered = append(ordered, waiting[i])
			done[waiting[i].Spec().Key] = true
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	if len(waiting) == 0 {
		return ordered, nil
	}
	keys := make([]string, len(waiting))
	for i, p := range waiting {
		keys[i] = strconv.Quote(p.Spec().Key)
	}
	return nil, InvalidArgument.Errorf("after forms a cycle, so %s can never restore; remove one of the keys from after", strings.Join(keys, ", "))
}
