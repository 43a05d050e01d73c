package participants

import "savestone/internal/jsontext"

// StatusEffects keeps each owner's effects, with the time that each has left.
func StatusEffects(world *World, binding StoreBinding) *Store {
	return newStore("statusEffects", "[]", world, binding, always(checkStatuses), mergeStatuses)
}

// checkStatuses allows an infinite time, which is how games write a permanent effect.
func checkStatuses(state value, bad complain) (string, bool) {
	if !state.isList() {
		bad("the statuses are %v, but must be an array", state)
		return "", false
	}
	var kept []string
	count := 0
	for _, status := range state.members() {
		count++
		fields := status.object()
		id, named := fields.get("id").name()
		remaining, stacks := fields.get("remaining"), fields.get("stacks")
		switch {
		case !named:
			bad("the status %v has no id", status)
		case !(remaining.number() >= 0):
			bad("the time remaining of %q is %v, but must be a number of seconds, and not negative", id, remaining)
		case stacks != nil && !wholeFrom(0, stacks.number()):
			bad("the stacks of %q are %v, but must be a whole number, and not negative", id, stacks)
		default:
			kept = append(kept, status.text())
		}
	}
	if len(kept) == count {
		return "", true
	}
	return jsontext.List(kept), len(kept) > 0
}
