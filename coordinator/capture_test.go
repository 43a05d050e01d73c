package coordinator

import "testing"

func TestCaptureRunsInListOrderAndReadsTheGameOnce(t *testing.T) {
	g := &game{}
	late := g.add(Spec{Key: "late", Phase: Final, Version: 3, Required: true})
	g.add(Spec{Key: "early", Priority: -1})
	snapshot := Take(g.participants, nil)
	late.value = "changed"
	sections, err := snapshot.Compose(Past{}, &Report{}, nil)
	equal(t, err, nil)
	equal(t, g.called("capture"), "capture late, capture early")
	equal(t, sections, []Section{{Key: "late", Version: 3, Required: true, Payload: Bytes("live late")}, {Key: "early", Version: 1, Payload: Bytes("live early")}})
}

func TestAFailedCapture(t *testing.T) {
	last := Past{Last: func(key string) (Section, bool) { return saved(key)[0], true }}
	for _, call := range []string{"capture b", "draft b"} {
		g := gameOf("a", "b", "c")
		g.fail(call, errRefused, errRefused, errRefused, errRefused)
		for want, past := range map[string]Past{"live a, live c": {}, "live a, saved b, live c": last, "live a, live c, saved b": {Carry: saved("b")}} {
			sections, report, err := g.capture(past)
			equal(t, payloads(sections), want)
			equal(t, []any{err, report.Partial, report.Entries[1].Status, len(report.Displaced)}, []any{nil, true, Failed, 0})
		}

		g.participants[1].Spec().Required = true
		sections, _, err := g.capture(last)
		wantError(t, err, RequiredFailed, `"b"`, "refused")
		equal(t, sections, nil)
	}
}

func TestNothingToCaptureIsOrdinaryUnlessRequired(t *testing.T) {
	g := &game{}
	quiet := g.add(Spec{Key: "quiet"})
	quiet.value = ""
	sections, report, err := g.capture(Past{})
	equal(t, []any{len(sections), statuses(report), len(report.Messages), report.Partial, err}, []any{0, "quiet skipped", 0, false, nil})

	quiet.spec.Required = true
	_, _, err = g.capture(Past{})
	wantError(t, err, RequiredFailed, `"quiet"`, "undefined")
}

func TestACarriedSectionFollowsTheLiveOnesAndRestoresLater(t *testing.T) {
	g := gameOf("base")
	loaded, _ := g.restore(saved("mod", "base"), false)
	equal(t, []any{statuses(loaded), loaded.Severity(), loaded.Partial}, []any{"base restored, mod unrecognised", Warning, false})

	sections, report, _ := g.capture(Past{Carry: loaded.Unrecognised})
	equal(t, sections, saved("base", "mod"))
	equal(t, statuses(report), "base captured, mod carried")

	mod := g.add(Spec{Key: "mod"})
	g.restore(sections, false)
	equal(t, mod.value, "saved mod")
}

func TestLiveDataDisplacesACarriedSectionWhichComesBackWhole(t *testing.T) {
	sections, report, err := gameOf("a").capture(Past{Carry: saved("a")})
	equal(t, []any{payloads(sections), statuses(report), report.Partial, err}, []any{"live a", "a captured, a displaced", false, nil})
	equal(t, report.Displaced, saved("a"))
}

func TestAnOmittedParticipantKeepsItsCarriedOrLastSection(t *testing.T) {
	g := gameOf("a", "b", "c")
	last := func(key string) (Section, bool) {
		if key == "c" {
			return Section{}, false
		}
		return Section{Key: key, Version: 1, Payload: Bytes("last " + key)}, true
	}
	sections, report, _ := g.capture(Past{Carry: saved("a"), Last: last}, "a", "b", "c")
	equal(t, []any{payloads(sections), statuses(report), g.called("capture")}, []any{"last b, saved a", "b carried, c skipped, a carried", ""})
}

func TestAPartiallyAppliedOrRepeatedSectionCannotBeCarried(t *testing.T) {
	g := gameOf("a")
	g.fail("restore a", PartialError("half"))
	loaded, _ := g.restore(saved("a"), false)
	_, _, err := g.capture(Past{Carry: loaded.PartiallyApplied})
	wantError(t, err, InvalidArgument, `"a"`, "partially applied")
	_, _, err = g.capture(Past{Carry: saved("x", "x")})
	wantError(t, err, InvalidArgument, `"x"`)
}
