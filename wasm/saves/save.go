package saves

import (
	"slices"

	"savestone/coordinator"
	"savestone/storage"
)

// SaveRequest asks for a save.
type SaveRequest struct {
	Slot      string
	Overwrite bool
	Omit      []string
	// Meta is a payload, or nil.
	Meta []byte
	// Thumbnail, if set, returns the picture, or nil if it is not ready and wait is false.
	Thumbnail func(wait bool) (*storage.Thumbnail, error)
	// Auto means that nothing is written if nothing has changed, and that the slot's thumbnail stays unless
	// there is a new one.
	Auto bool
}

// save is a captured state on its way into a slot.
type save struct {
	SaveRequest
	snapshot coordinator.Snapshot
	// envelope has everything but the sections and the thumbnail.
	envelope storage.Envelope
	run      *playthrough
	waiters  []func(*Result)
	answered bool

	write storage.Write
	// successor answers the waiters if the write is superseded.
	successor *save
	// rushed is set once the save has been submitted ahead of its turn.
	rushed *rush
}

// Save captures the game's state before it returns, and calls done when that is stored or has failed.
func (s *Saves) Save(request SaveRequest, done func(*Result)) {
	head, err := s.head()
	if s.Loading() {
		err = coordinator.Busy.Errorf("a load is under way, so the state is about to change; await it before saving")
	}
	if err != nil {
		done(&Result{Slot: request.Slot, Err: err})
		return
	}
	head.Meta = request.Meta
	job := &save{SaveRequest: request, snapshot: coordinator.Take(s.participants, request.Omit), envelope: head, run: s.playthrough().into(request.Slot)}
	job.waiters = append(job.waiters, done)

	if op := s.waiting(job); op != nil {
		earlier := op.save
		job.waiters = append(earlier.waiters, done)
		job.Overwrite, job.Auto = job.Overwrite || earlier.Overwrite, job.Auto && earlier.Auto
		if request.Auto && job.Thumbnail == nil {
			job.Thumbnail = earlier.Thumbnail
		}
		if request.Auto && job.Meta == nil {
			job.envelope.Meta = earlier.envelope.Meta
		}
		// Earlier saves may point at this one as their successor, so it keeps its address.
		*earlier = *job
		return
	}
	s.enqueue(s.saveOperation(job))
}

func (s *Saves) saveOperation(job *save) *operation {
	return &operation{slot: job.Slot, save: job, run: func() { s.finish(job) }}
}

// head returns an envelope for the present moment, with no sections.
func (s *Saves) head() (storage.Envelope, error) {
	currentMap, err := s.Host.Map()
	return storage.Envelope{Game: s.Game, Version: s.Version, SavedAt: s.Slots.Now(), Map: currentMap}, err
}

// waiting returns the queued save whose place job can take, so that a slot has one save in flight and one waiting.
func (s *Saves) waiting(job *save) *operation {
	for i, op := range slices.Backward(s.queue) {
		if op.barrier {
			return nil
		}
		if op.slot != job.Slot {
			continue
		}
		// What job leaves out must come from the save before it, so that one has to be written.
		if i == 0 || op.save == nil || op.save.rushed != nil || op.save.successor != nil || op.save.run != job.run ||
			job.snapshot.Incomplete() && !slices.Equal(job.Omit, op.save.Omit) || len(job.snapshot) < len(op.save.snapshot) {
			return nil
		}
		return op
	}
	return nil
}

// finish runs a save in its turn and answers its waiters.
func (s *Saves) finish(job *save) {
	var result *Result
	if job.rushed != nil {
		result = s.awaitRush(job)
	}
	if result == nil && job.successor == nil {
		result = s.store(job)
	}
	if job.answered = true; result == nil || result.Err != nil && job.successor != nil {
		job.successor.waiters = append(job.waiters, job.successor.waiters...)
		return
	}
	for _, done := range job.waiters {
		done(result)
	}
}

// store compresses and writes a save, giving the browser its turns.
func (s *Saves) store(job *save) *Result {
	result := &Result{Slot: job.Slot}
	// The slot is listed while the sections are compressed.
	look := s.Slots.Look(job.Slot)
	var view *storage.View
	last := s.memory(job.Slot).last
	if last == nil && job.snapshot.Incomplete() {
		if view, result.Err = look(); result.Err != nil {
			return result
		}
		last = s.readLast(view)
	}
	built, err := s.build(job, last, &result.Report, s.Host.Pause)
	if view == nil {
		view, result.Err = look()
	}
	switch {
	case err != nil:
		result.Err = err
	case result.Err != nil:
	case s.memory(job.Slot).unread && !job.Overwrite:
		result.Err = coordinator.Conflict.Errorf("the last load of slot %q failed before the legacy save could be read, and saving now would hide it; load again, or pass overwrite", job.Slot)
	case job.Auto && built.repeats(last) && view.Current():
		result.Revision = view.Newest
		result.Say(coordinator.Info, "unchanged", "nothing has changed, so nothing was written")
	default:
		s.noteLoss(view, &result.Report)
		if result.Revision, result.Err = view.Write(&job.write); result.Err == nil {
			s.stored(job, built, result)
		}
		if job.write.Pruned {
			result.Say(coordinator.Warning, "history-pruned", "storage was full, so spare history was removed")
		}
	}
	return result
}

// readLast returns the slot's newest whole generation, or nil if it has none that this build can build on.
func (s *Saves) readLast(view *storage.View) (last *content) {
	view.Find(0, s.Host.Pause, func(g *storage.Generation) (err error) {
		if g.Version == s.Version {
			last, err = s.unpack(g.Envelope, s.Host.Pause)
		}
		return err
	})
	return last
}

// stored updates what is remembered after a save has been committed.
func (s *Saves) stored(job *save, built *content, result *Result) {
	run := job.run
	run.latest = built
	run.stopCarrying(result.Displaced)
	if job.Slot == run.origin {
		run.owed = nil
	} else if run.origin != "" {
		run.owed = append(run.owed, job.write.Displaced...)
	}
	s.remember(job.Slot, built, run)
}

// noteLoss says so if a slot is empty for a reason other than never having been saved.
func (s *Saves) noteLoss(view *storage.View, report *coordinator.Report) {
	if s.Slots.Backend.Lost() {
		report.Say(coordinator.Warning, "data-loss", "the browser found this game's database corrupt and discarded it, with every save in it; offer the player an import")
	} else if view.Vanished() {
		report.Say(coordinator.Warning, "slot-vanished", "slot %q was emptied by another tab or by clearing site data", view.Slot)
	}
}
