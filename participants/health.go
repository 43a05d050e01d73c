package participants

// Health keeps each owner's {max, current, dead, extra}.
func Health(world *World, binding StoreBinding) *Store {
	return newStore("health", "", world, binding, always(checkHealth), mergeFields(1))
}

// checkHealth does not compare dead with current: a game may have the undead, or a last stand at zero.
func checkHealth(state value, bad complain) (string, bool) {
	health := state.object()
	limit, current, dead := health.get("max"), health.get("current"), health.get("dead")
	most, now := limit.number(), current.number()
	switch {
	case health == nil:
		bad("health is %v, but must be an object with max and current", state)
	case !(most > 0 && finite(most)):
		bad("health.max is %v, but must be a finite number above 0", limit)
	case !(now >= 0 && now <= most):
		bad("health.current is %v, but must be a number from 0 to %v", current, limit)
	case dead != nil && !dead.isBool():
		bad("health.dead is %v, but must be true or false", dead)
	default:
		return "", true
	}
	return "", false
}
