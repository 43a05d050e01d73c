package participants

import (
	"errors"
	"slices"

	"savestone/coordinator"
)

// Store is a built-in that keeps one value on each owner: health, currency, inventory or status effects.
// Its section is a list of {id, state}.
type Store struct {
	perOwner
	binding StoreBinding
	// state returns a rule for the value, for one pass over a list.
	state func() rule
}

func newStore(role string, world *World, binding StoreBinding, state func() rule, merge merger) *Store {
	spec := coordinator.Spec{Key: role, Role: role, Version: 1, MinVersion: 1, Phase: coordinator.AfterProperties}
	return &Store{binding: binding, state: state, perOwner: perOwner{spec, world, binding, func() rule {
		judge := state()
		return func(record value, bad complain) (string, bool) {
			mended, ok := judge(record.get("state"), bad)
			if mended != "" {
				mended = record.with("state", mended)
			}
			return mended, ok
		}
	}, func(saved, held string) string { return mergeRecords("state", merge, saved, held) }}}
}

func always(r rule) func() rule { return func() rule { return r } }

func (s *Store) Capture() (coordinator.Draft, error) { return s.capture(nil) }

func (s *Store) Open(section coordinator.Section, pause coordinator.Pause) (coordinator.Staged, error) {
	staged, err := s.stage(section, pause)
	return &stagedStore{staged}, err
}

func (s *Store) Checkpoint() (coordinator.Staged, error) {
	undo, err := s.binding.Checkpoint()
	return undoing(undo), err
}

type stagedStore struct{ *stagedRecords }

func (s *stagedStore) Restore(ctx *coordinator.Context) error {
	m, err := s.match(false)
	if err != nil {
		return err
	}
	if s.write(ctx.Mode, ctx.Notes, len(m.live))+len(m.waiting) == 0 && ctx.Refusals > 0 {
		return errors.New("no owner took its record")
	}
	s.shelve(m, ctx)
	if len(s.world.credits) > 0 {
		taken := slices.DeleteFunc(slices.Concat(m.live, m.waiting), func(r ownerRecord) bool { return s.untouched[r.id] })
		s.world.credits.reset(s.spec.Role, taken, ctx.Mode)
	}
	return outcome(ctx.Notes)
}
