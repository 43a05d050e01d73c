package participants

import "savestone/internal/jsontext"

// A merge load removes nothing that the save does not mention. For a live owner the game's side sees to that.
// These functions do the same for one whose state is waiting.

// merger returns a saved value together with what only the held one has.
type merger func(saved, held value) string

// mergeFields merges plain objects to the given depth. Anything else is replaced.
func mergeFields(depth int) merger {
	return func(saved, held value) string {
		fresh, old := saved.object(), held.object()
		if depth == 0 || fresh == nil || old == nil {
			return saved.text()
		}
		left := map[string]value{}
		for key, field := range old.members() {
			left[key] = field
		}
		var fields []string
		for key, field := range fresh.members() {
			fields = append(fields, member(key, mergeFields(depth-1)(field, left[key])))
			delete(left, key)
		}
		for key, field := range old.members() {
			if left[key] != nil {
				fields = append(fields, member(key, field.text()))
			}
		}
		return record(fields)
	}
}

func mergeStatuses(saved, held value) string {
	var all []string
	replaced := map[string]bool{}
	for _, status := range saved.members() {
		id, _ := status.object().get("id").string()
		all, replaced[id] = append(all, status.text()), true
	}
	for _, status := range held.members() {
		if id, named := status.object().get("id").name(); named && !replaced[id] {
			all = append(all, status.text())
		}
	}
	return jsontext.List(all)
}

// mergeRecords merges one field of two records.
func mergeRecords(field string, merge merger, saved, held string) string {
	fresh, _ := parse(saved)
	old, _ := parse(held)
	return fresh.with(field, merge(fresh.get(field), old.get(field)))
}
