package coordinator

import "errors"

// checkpoint returns a plan that restores the present state of every participant that is about to run.
// A participant with nothing to capture has a step with nothing staged.
func (p *Plan) checkpoint() (*Plan, error) {
	undo := &Plan{report: &Report{}}
	for _, s := range p.steps {
		if s.status != "" {
			continue
		}
		notes := undo.report.About(s.Spec().Key)
		staged, err := s.checkpoint(notes)
		if err != nil {
			return nil, RolledBack.Errorf("nothing was loaded, because %q could not be captured for the undo: %v; mend it, or load without atomic", s.Spec().Key, err)
		}
		undo.steps = append(undo.steps, &step{Placed: s.Placed, staged: staged, version: s.Spec().Version, notes: notes})
	}
	return undo, nil
}

func (s *step) checkpoint(notes *Notes) (Staged, error) {
	if own, ok := s.staged.(Checkpointer); ok {
		return own.Checkpoint()
	}
	draft, err := s.Capture()
	if err != nil || draft == nil {
		return nil, err
	}
	payload, err := draft(nil, notes, nil)
	if err != nil {
		return nil, err
	}
	return s.Open(Section{Key: s.Spec().Key, Version: s.Spec().Version, Payload: payload}, nil)
}

// rollBack undoes every step that started. The undo runs through the phases like any restore.
func (p *Plan) rollBack(undo *Plan, failed *step, cause error) error {
	ownersBack := p.unspawn()
	for _, u := range undo.steps {
		if u.staged == nil || !p.byKey[u.Spec().Key].started {
			u.status = Absent
		}
	}
	undo.run(Replace, false, func(*step) bool { return false })

	for _, u := range undo.steps {
		s := p.byKey[u.Spec().Key]
		_, spawns := s.staged.(Spawner)
		switch {
		case !s.started:
		case spawns && !ownersBack:
		case u.status == Restored, s.status == Unapplied && u.status != PartiallyApplied:
			s.status = Unapplied
		default:
			s.fail("undo-failed", PartialError(undo.whyNot(u).Error()))
		}
	}
	if stuck := p.keys(func(s *step) bool { return s.status == PartiallyApplied }); stuck != "" {
		p.report.Torn = true
		return RolledBack.Errorf("the load was undone, except for %s, which stayed half-applied; %q had failed: %v", stuck, failed.Spec().Key, cause)
	}
	return RolledBack.Errorf("the load was undone, because %q failed: %v", failed.Spec().Key, cause)
}

func (p *Plan) whyNot(u *step) error {
	for _, m := range p.report.Messages {
		if m.Key == u.Spec().Key && m.Severity != Info {
			return errors.New("its undo failed: " + m.Text)
		}
	}
	return errors.New("it captured undefined before the load, so there was nothing to put back")
}
