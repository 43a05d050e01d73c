package participants

import (
	"fmt"
	"strings"

	"savestone/coordinator"
)

// job is one entry in the crafting list: {id, owner, recipe, finishesAt, paid: {items, currency}}.
type job struct {
	fields            value
	id, owner, recipe string
	finishesAt        float64
	// items and currency are the cost. Either is nil if there is none.
	items, currency value
	// fault says why the job cannot run. Its cost can still be refunded, unless that is the fault.
	fault string
	// unloaded means that the job was saved while its owner was away.
	unloaded bool
	// nth tells apart jobs with the same text.
	nth int
}

// readJobs reads a list of jobs, keeping those with faults.
func readJobs(jobs value, unloaded bool) (list []*job) {
	seen := map[string]int{}
	for _, item := range jobs.members() {
		j := readJob(item)
		j.unloaded, j.nth = unloaded, seen[item.text()]
		seen[item.text()]++
		list = append(list, j)
	}
	return list
}

func readJob(item value) *job {
	fields := item.object()
	j := &job{fields: item, finishesAt: fields.get("finishesAt").number()}
	fault := func(format string, args ...any) {
		if j.fault == "" {
			j.fault = fmt.Sprintf(format, args...)
		}
	}
	if fields == nil {
		fault("it is %v, but must be an object", item)
	}
	name := func(key string) string {
		text, ok := fields.get(key).name()
		if !ok {
			fault("its %s is %v, but must be a string that is not blank", key, fields.get(key))
		}
		return text
	}
	j.id, j.owner, j.recipe = name("id"), name("owner"), name("recipe")
	if !finite(j.finishesAt) {
		fault("its finishesAt is %v, but must be a finite number", fields.get("finishesAt"))
	}

	paid := fields.get("paid")
	sound := true
	unsound := func(format string, args ...any) {
		sound = false
		fault("in what it paid, "+format, args...)
	}
	items, currency := paid.object().get("items"), paid.object().get("currency")
	if paid != nil && paid.object() == nil {
		unsound("%v must be an object", paid)
	}
	if items != nil {
		new(stackChecker).check(items, unsound)
	}
	if currency != nil {
		checkWallet(currency, unsound)
	}
	if sound {
		j.items, j.currency = items, currency.object()
	}
	return j
}

func (j *job) refuse(notes *coordinator.Notes, code, format string, args ...any) {
	notes.Refuse(code, j.owner, "job %q of owner %q: %s", j.id, j.owner, fmt.Sprintf(format, args...))
}

func texts(jobs []*job) []string {
	all := make([]string, len(jobs))
	for i, j := range jobs {
		all[i] = j.fields.text()
	}
	return all
}

// shelveJobs groups jobs by owner. Each owner's state is the inside of a JSON array.
func shelveJobs(jobs []*job) shelf {
	byOwner := map[string][]*job{}
	for _, j := range jobs {
		byOwner[j.owner] = append(byOwner[j.owner], j)
	}
	held := shelf{}
	for owner, own := range byOwner {
		held[owner] = heldState{text: strings.Join(texts(own), ",")}
	}
	return held
}
