package participants

import (
	"maps"

	"savestone/coordinator"
)

// credits records what crafting has handed out, until a load resets the inventory or the balance that took it.
// It is what makes loading a save twice leave what loading it once does, even where the save says nothing about
// that inventory or that currency.
type credits map[credit]bool

type credit struct {
	role, owner string
	// line is a currency, or "" for an inventory.
	line string
	// job is the job's text, and nth tells apart identical jobs.
	job string
	nth int
}

// reset forgets the credits that applying this record has overwritten.
func (c credits) reset(role string, record ownerRecord, mode coordinator.Mode) {
	maps.DeleteFunc(c, func(given credit, _ bool) bool {
		if given.role != role || given.owner != record.id {
			return false
		}
		if role == inventoryRole || mode == coordinator.Replace {
			return true
		}
		saved, _ := parse(record.text)
		return saved.get("state").object().get(given.line) != nil
	})
}
