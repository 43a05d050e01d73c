package participants

import (
	"strings"

	"savestone/coordinator"
	"savestone/internal/sorted"
)

const currencyRole = "currency"

// Currency keeps each owner's wallet of absolute balances.
func Currency(world *World, binding StoreBinding) *Store {
	return newStore(currencyRole, "{}", world, binding, always(checkWallet), mergeFields(1))
}

// checkWallet drops bad lines one by one, so that one of them does not cost a wallet the rest.
func checkWallet(state value, bad complain) (string, bool) {
	wallet := state.object()
	if wallet == nil {
		bad("the wallet is %v, but must be an object of amounts", state)
		return "", false
	}
	faults := 0
	for id, amount := range wallet.members() {
		if Blank(id) {
			bad("the wallet has a line with the blank id %q", id)
		} else if !isAmount(amount) {
			bad("the wallet's %q is %v, but must be a finite number or a BigInt, and not negative", id, amount)
		} else {
			continue
		}
		faults++
	}
	if faults == 0 {
		return "", true
	}
	var lines []string
	for id, amount := range wallet.members() {
		if !Blank(id) && isAmount(amount) {
			lines = append(lines, member(id, amount.text()))
		}
	}
	return record(lines), len(lines) > 0
}

func isAmount(amount value) bool {
	if amount.first() == '{' && amount.tag() == "BigInt" {
		digits, _ := amount.field("v").string()
		return digits != "" && strings.Trim(digits, "0123456789") == ""
	}
	n := amount.number()
	return n >= 0 && finite(n)
}

// keepBalances gives each line that a capture has dropped its amount in the previous save. Otherwise gold that
// has become NaN would be saved as no gold at all.
func (p *perOwner) keepBalances(wallets *records, previous coordinator.Payload, notes *coordinator.Notes, pause coordinator.Pause) {
	before := map[string]string{}
	for _, old := range p.lastGood(sorted.Keys(wallets.flawed), false, previous, new(coordinator.Report).About(""), pause) {
		before[old.id] = old.text
	}
	for i, r := range wallets.list {
		if before[r.id] == "" {
			continue
		}
		flawed, _ := parse(wallets.flawed[r.id])
		old, _ := parse(before[r.id])
		var lines []string
		for id, amount := range flawed.get("state").object().members() {
			if last := old.get("state").object().get(id); !isAmount(amount) && last != nil {
				lines = append(lines, member(id, last.text()))
				notes.Say(coordinator.Info, "kept-last-good", r.id, "owner %q keeps its last good balance of %q", r.id, id)
			}
		}
		wallets.list[i].text = p.merge(r.text, `{"state":`+record(lines)+"}")
	}
}
