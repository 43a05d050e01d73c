package storage

import (
	"cmp"
	"slices"

	"savestone/internal/sorted"
)

// DefaultMaxGenerations has room for the recent, the spaced and the usual pins.
const DefaultMaxGenerations = 16

// Reason says why a generation is kept out of the rotation. The numbers are stored.
type Reason byte

const (
	Loaded          Reason = iota // the last one that loaded cleanly
	BeforeOverwrite               // the newest when a state that did not come from it was saved
	BeforeImport
	BeforeMigration
	BeforePartial // it loaded only in part
	Damaged       // a load had to skip it
)

func (r Reason) String() string {
	return [...]string{"loaded", "overwrite", "import", "migration", "partial", "damaged"}[min(r, Damaged)]
}

type Pin struct {
	Reason   Reason
	Revision int
}

const (
	recentGenerations  = 3
	damagedGenerations = 3
)

// spacing holds the ages, in seconds, at which history keeps a generation.
var spacing = [...]int{5 * 60, 60 * 60, 24 * 60 * 60, 7 * 24 * 60 * 60}

// withPin returns pins with one more at the front. Each reason holds only its latest, except Damaged.
func withPin(pins []Pin, reason Reason, revision int) []Pin {
	if revision == 0 {
		return pins
	}
	room := 0
	if reason == Damaged {
		room = damagedGenerations - 1
	}
	out := []Pin{{reason, revision}}
	for _, pin := range pins {
		if pin.Reason == reason {
			if pin.Revision == revision || room == 0 {
				continue
			}
			room--
		}
		out = append(out, pin)
	}
	return out
}

// retain chooses at most limit generations to keep. sound lists those not known to be damaged, newest first, and
// unreadable those whose manifests cannot be read. With spare false it keeps only the newest two and the pinned.
func retain(sound []*placement, unreadable []int, pins []Pin, limit int, spare bool) map[int]bool {
	kept := map[int]bool{}
	keep := func(revision int) {
		if len(kept) < limit {
			kept[revision] = true
		}
	}
	for _, p := range sound[:min(len(sound), 2)] {
		keep(p.revision)
	}
	for _, pin := range sorted.Func(slices.Clone(pins), func(a, b Pin) int { return cmp.Or(int(a.Reason)-int(b.Reason), b.Revision-a.Revision) }) {
		keep(pin.Revision)
	}
	for _, revision := range unreadable[:min(len(unreadable), damagedGenerations)] {
		keep(revision)
	}
	if !spare {
		return kept
	}
	for _, p := range sound[:min(len(sound), recentGenerations)] {
		keep(p.revision)
	}
	// Time is cut into periods of each length, and the first generation of the latest two periods is kept: one is
	// at least that old, and the other is growing old to take its place. Only changes of period count, so a clock
	// that jumps costs nothing but spacing.
	for _, period := range spacing {
		found := 0
		for i := 0; i < len(sound) && found < 2; i++ {
			if i+1 == len(sound) || sound[i+1].writtenAt/period != sound[i].writtenAt/period {
				keep(sound[i].revision)
				found++
			}
		}
	}
	return kept
}
