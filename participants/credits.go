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

// reset forgets the credits that these records overwrite.
func (c credits) reset(role string, records []ownerRecord, mode coordinator.Mode) {
	texts := make(map[string]string, len(records))
	for _, record := range records {
		texts[record.id] = record.text
	}
	maps.DeleteFunc(c, func(given credit, _ bool) bool {
		if given.role != role || texts[given.owner] == "" {
			return false
		}
		if role == inventoryRole || mode == coordinator.Replace {
			return true
		}
		saved, _ := parse(texts[given.owner])
		return saved.get("state").object().get(given.line) != nil
	})
}
