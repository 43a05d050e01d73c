package participants

import "savestone/internal/jsontext"

const inventoryRole = "inventory"

// Resolver returns an item's current id, or "" if the game no longer has it.
type Resolver func(item string) (string, error)

// Inventory keeps each owner's list of stacks and gaps. resolve may be nil.
func Inventory(world *World, binding StoreBinding, resolve Resolver) *Store {
	return newStore(inventoryRole, "", world, binding, func() rule { return (&stackChecker{resolve: resolve}).check }, mergeFields(0))
}

type stackChecker struct {
	resolve Resolver
	// known keeps the game from being asked about an item more than once in a pass.
	known map[string]resolution
}

type resolution struct {
	id  string
	err error
}

// check turns a bad stack into a gap, so that the others keep their positions.
func (c *stackChecker) check(state value, bad complain) (string, bool) {
	if !state.isList() {
		bad("the inventory is %v, but must be an array of stacks", state)
		return "", false
	}
	var stacks []string
	mended := false
	for _, stack := range state.members() {
		text, err := c.stack(stack, len(stacks), bad)
		if err != nil {
			// An exception says nothing about the item, so it is no reason to drop it.
			bad("resolve failed: %v", err)
			return "", false
		}
		stacks, mended = append(stacks, text), mended || text != stack.text()
	}
	if !mended {
		return "", true
	}
	return jsontext.List(stacks), true
}

func (c *stackChecker) stack(stack value, position int, bad complain) (string, error) {
	if stack.isNull() {
		return "null", nil
	}
	fields := stack.object()
	item, named := fields.get("item").name()
	if !named {
		bad("stack %d is %v, but must be null or have an item", position, stack)
		return "null", nil
	}
	if count := fields.get("count"); !wholeFrom(1, count.number()) {
		bad("the count of %q in stack %d is %v, but must be a whole number above 0", item, position, count)
		return "null", nil
	}
	current := c.current(item)
	switch {
	case current.err != nil:
		return "", current.err
	case Blank(current.id):
		bad("stack %d holds %v of %q, which resolve does not know", position, fields.get("count"), item)
		return "null", nil
	case current.id != item:
		return fields.with("item", jsontext.Quote(current.id)), nil
	}
	return stack.text(), nil
}

func (c *stackChecker) current(item string) resolution {
	if c.resolve == nil {
		return resolution{id: item}
	}
	found, known := c.known[item]
	if !known {
		if c.known == nil {
			c.known = map[string]resolution{}
		}
		found.id, found.err = c.resolve(item)
		c.known[item] = found
	}
	return found
}
