package participants

import (
	"errors"
	"slices"
	"strings"

	"savestone/coordinator"
)

const actorsRole = "actors"

// Actors is the built-in that saves which owners exist, and their named properties.
type Actors struct {
	perOwner
	binding ActorBinding
}

func NewActors(world *World, binding ActorBinding) *Actors {
	spec := coordinator.Spec{Key: actorsRole, Role: actorsRole, Version: 2, MinVersion: 2, Steps: []int{1}, Phase: coordinator.Properties}
	merge := func(saved, held string) string { return mergeRecords("props", mergeFields(maxNesting), saved, held) }
	return &Actors{perOwner{spec, world, binding, always(checkActor), merge}, binding}
}

func (a *Actors) Capture() (coordinator.Draft, error) { return a.capture(a.world.tombstones) }

func (a *Actors) Open(section coordinator.Section, pause coordinator.Pause) (coordinator.Staged, error) {
	staged, err := a.stage(section, pause)
	return &stagedActors{stagedRecords: staged, actors: a, pause: pause}, err
}

func (a *Actors) Checkpoint() (coordinator.Staged, error) {
	all, payload, err := a.read(nil)
	if err != nil {
		return nil, err
	}
	batch, err := a.binding.Stage(payload)
	return &stagedActors{stagedRecords: &stagedRecords{perOwner: &a.perOwner, records: all, batch: batch}, actors: a, undo: true}, err
}

// despawn removes owners from the game, and reports each that would not go.
func (a *Actors) despawn(ids []string, cautious bool, notes *coordinator.Notes) {
	if len(ids) == 0 {
		return
	}
	handled, failed := a.binding.Despawn(ids, cautious)
	if !handled {
		notes.Say(coordinator.Warning, "no-despawn", ids[0], "%d owners, such as %q, left the world but not the game, because actors has no despawn function", len(ids), ids[0])
	}
	for _, refusal := range failed {
		notes.Refuse("despawn-failed", refusal.Owner, "owner %q could not be despawned: %s", refusal.Owner, refusal.Reason)
	}
}

type stagedActors struct {
	*stagedRecords
	actors *Actors
	pause  coordinator.Pause
	// undo means that the records are a checkpoint, so every one of them has to land.
	undo bool
	// spawned owners are provisional. evicted ones are out of the world, and leave the game at Commit.
	spawned, evicted []string
	// retyped counts the owners that were despawned to make way for another type.
	retyped int
}

func (s *stagedActors) Migrate(int) (err error) {
	s.text, err = normalise(s.text, s.pause)
	s.original = nil
	return err
}

func (s *stagedActors) Spawn(ctx *coordinator.Context) error {
	var ids, types, retyped []string
	for i, presence := range s.batch.Presence() {
		// An owner that was saved as unloaded belongs to a level that is not here.
		if r := s.list[i]; r.kind != "" && !r.destroyed && (presence == Retyped || presence == Absent && !r.unloaded) {
			if ids, types = append(ids, r.id), append(types, r.kind); presence == Retyped {
				retyped = append(retyped, r.id)
			}
		}
	}
	// These go first, and at once: the game may keep its objects by id.
	s.actors.despawn(retyped, ctx.Atomic, ctx.Notes)
	s.retyped = len(retyped)

	if len(ids) > 0 && !(ctx.Atomic && ctx.Refusals > 0) {
		var failed []Refusal
		s.spawned, failed = s.actors.binding.Spawn(ids, types)
		for _, refusal := range failed {
			ctx.Refuse("spawn-failed", refusal.Owner, "owner %q could not be spawned: %s", refusal.Owner, refusal.Reason)
		}
	}
	if ctx.Refusals > 0 && (ctx.Atomic || s.spec.Required) {
		return s.failure(errors.New("not every owner is valid and could be spawned"))
	}
	if len(s.spawned) > 0 || s.undo {
		return nil
	}
	_, err := s.match(true)
	return s.failure(err)
}

// failure says that an error came after a change, if it did.
func (s *stagedActors) failure(err error) error {
	if err != nil && len(s.spawned)+s.retyped > 0 {
		return coordinator.PartialError(err.Error())
	}
	return err
}

func (s *stagedActors) Restore(ctx *coordinator.Context) error {
	if s.undo {
		return s.putBack(ctx)
	}
	m, err := s.match(true)
	if err != nil {
		return s.failure(err)
	}
	changed := s.write(ctx.Mode, ctx.Notes, len(m.live)) + len(s.spawned) + s.retyped
	if changed+len(m.waiting)+len(m.tombstoned) == 0 && ctx.Refusals > 0 {
		return errors.New("no owner took its record")
	}

	w := s.world
	if ctx.Mode == coordinator.Replace {
		clear(w.tombstones)
		s.dropStrangers()
		w.cast = m.live
	}
	if len(w.tombstones) > 0 {
		for _, record := range s.list {
			delete(w.tombstones, record.id)
		}
	}
	for _, record := range m.tombstoned {
		if w.Destroy(strings.Clone(record.id), true); w.Scene.Live(record.id) {
			s.evicted = append(s.evicted, record.id)
		}
	}
	s.shelve(m, ctx)
	s.actors.binding.Evict(s.evicted)
	if !ctx.Atomic {
		return s.Commit(ctx)
	}
	return outcome(ctx.Notes)
}

// dropStrangers marks for eviction the live owners that were spawned since the save, and forgets the unloaded ones.
func (s *stagedActors) dropStrangers() {
	// An owner whose record was refused is in the save all the same.
	saved := map[string]bool{}
	for _, id := range s.refused {
		saved[id] = true
	}
	s.evicted = slices.DeleteFunc(s.actors.binding.Strangers(s.batch), func(id string) bool { return saved[id] })
	if len(s.world.away) == 0 {
		return
	}
	for _, record := range s.list {
		saved[record.id] = true
	}
	for id, kind := range s.world.away {
		if kind != "" && !saved[id] {
			s.world.release(id)
		}
	}
}

// Commit despawns the placed owners last, because they are the ones that an undo cannot build again.
func (s *stagedActors) Commit(ctx *coordinator.Context) error {
	s.actors.despawn(s.evicted, ctx.Atomic, ctx.Notes)
	err := outcome(ctx.Notes)
	if err == nil || !ctx.Atomic {
		s.evicted = nil
	}
	return err
}

func (s *stagedActors) Unspawn() error {
	var failed []Refusal
	if len(s.spawned) > 0 {
		_, failed = s.actors.binding.Despawn(s.spawned, false)
	}
	s.actors.binding.Readmit()
	s.spawned, s.evicted = nil, nil
	return firstOf(failed)
}

// putBack restores a checkpoint. The World puts back its own tombstones and waiting state.
func (s *stagedActors) putBack(ctx *coordinator.Context) error {
	s.write(coordinator.Replace, ctx.Notes, 0)
	s.actors.despawn(s.actors.binding.Strangers(s.batch), false, ctx.Notes)
	for i, presence := range s.batch.Presence() {
		if presence == Absent {
			ctx.Refuse("undo-failed", s.list[i].id, "owner %q had already been removed, and cannot be built again", s.list[i].id)
		}
	}
	return outcome(ctx.Notes)
}
