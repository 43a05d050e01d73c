package saves

import "slices"

// rush is a save that was submitted ahead of its turn.
type rush struct {
	wait   func() (int, error)
	built  *content
	result *Result
}

// Claims reports whether an exit save of the slot is possible: it has been loaded or saved by this object.
func (s *Saves) Claims(slot string) bool { return s.Slots.Claims(slot) && !s.memory(slot).unread }

// Flush submits the newest queued save of each slot before it returns, because the page may have no later task.
// A save that cannot be rushed stays in the queue, and goes the usual way if the page lives.
func (s *Saves) Flush() {
	end := slices.IndexFunc(s.queue, func(op *operation) bool { return op.barrier })
	if end < 0 {
		end = len(s.queue)
	}
	bySlot := map[string][]*operation{}
	ahead := slices.Clone(s.queue[:end])
	for _, op := range ahead {
		if op.save != nil && !op.save.answered {
			bySlot[op.slot] = append(bySlot[op.slot], op)
		}
	}
	for _, op := range ahead {
		if ops := bySlot[op.slot]; len(ops) > 0 && op == ops[len(ops)-1] && op.save.rushed == nil && s.Claims(op.slot) {
			s.rush(op, ops[:len(ops)-1])
		}
	}
}

// rush submits op's save. earlier holds the unfinished saves of the same slot.
func (s *Saves) rush(op *operation, earlier []*operation) {
	// The save may be paused half-way, so a copy does the work and takes over its waiters.
	job := &save{SaveRequest: op.save.SaveRequest, snapshot: op.save.snapshot, envelope: op.save.envelope, run: op.save.run}
	// last is what the slot will hold if nothing more is submitted; optional means that this would be enough.
	last, optional := s.memory(job.Slot).last, s.Slots.Settled(job.Slot)
	unsent := earlier
	for i, before := range earlier {
		if before.save.rushed != nil {
			last, optional, unsent = before.save.rushed.built, true, earlier[i+1:]
		}
	}
	optional = optional && job.Auto && !slices.ContainsFunc(unsent, func(op *operation) bool { return !op.save.Auto })
	if last == nil && job.snapshot.Incomplete() {
		return // The sections to keep would have to be read.
	}
	result := &Result{Slot: job.Slot}
	built, err := s.build(job, last, &result.Report, nil)
	if err != nil {
		return
	}
	if optional && built.repeats(last) {
		supersede(unsent, op.save)
		return
	}
	job.rushed = &rush{s.Slots.Rush(&job.write), built, result}
	supersede(append(earlier, op), job)
	s.queue = slices.Insert(s.queue, slices.Index(s.queue, op)+1, s.saveOperation(job))
}

func supersede(ops []*operation, successor *save) {
	for _, op := range ops {
		op.save.successor, op.save.write.Superseded = successor, true
	}
}

// awaitRush returns nil if the rush failed. The usual way can then reconnect, make room, or say what is wrong.
func (s *Saves) awaitRush(job *save) *Result {
	r := job.rushed
	revision, err := r.wait()
	if err != nil {
		job.rushed = nil
		return nil
	}
	r.result.Revision = revision
	s.stored(job, r.built, r.result)
	return r.result
}
