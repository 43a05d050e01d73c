package storage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"savestone/coordinator"
	"savestone/internal/bridge"
)

// readAttempts bounds how often a read is tried again on a fresh connection.
const readAttempts = 3

// IndexedDB is the Backend in a browser.
type IndexedDB struct {
	connection
	pause coordinator.Pause
	// tolerate keeps one failed request from aborting the others in its transaction.
	tolerate bridge.Value
}

// OpenIndexedDB starts to connect to a game's database. It cannot fail: each operation reports for itself.
func OpenIndexedDB(game string, timeout time.Duration, pause coordinator.Pause) *IndexedDB {
	d := &IndexedDB{connection: connection{name: "savestone:" + game, timeout: timeout}, pause: pause}
	d.tolerate, _ = bridge.Func(func(arg func(int) bridge.Value) any {
		arg(0).Call("preventDefault")
		return nil
	})
	d.listen()
	d.open()
	return d
}

func (d *IndexedDB) Lost() (lost bool) {
	lost, d.lost = d.lost, false
	return lost
}

func (d *IndexedDB) Close() {
	d.closed = true
	d.drop(d.db)
}

// requests makes the requests of one transaction, and stops at the first that throws.
type requests struct {
	transaction, records, tips bridge.Value
	// held means that a request's callback may yet decide the transaction's fate, so it cannot be committed at once.
	held bool
	// last is the result of the latest call.
	last bridge.Value
	err  error
}

func (r *requests) call(on bridge.Value, method string, args ...any) (result bridge.Value) {
	if r.err == nil {
		result, r.err = on.Call(method, args...)
		r.last = result
	}
	return result
}

// beginning returns the range of keys that begin with prefix. Keys are ASCII.
func (r *requests) beginning(prefix string) bridge.Value {
	return r.call(bridge.Global.Get("IDBKeyRange"), "bound", prefix, prefix+"\x7f")
}

// require aborts the transaction, and sets missing, unless the tip exists.
func (r *requests) require(tip string, missing *bool) {
	count := r.call(r.tips, "count", tip)
	if r.held = true; r.err != nil {
		return
	}
	var release func()
	answered, release := bridge.Func(func(func(int) bridge.Value) any {
		if n, err := count.Try("result"); err == nil && !n.Nil() && !n.Truthy() {
			*missing = true
			r.transaction.Call("abort")
		}
		release()
		return nil
	})
	count.Set("onsuccess", answered)
	count.Set("onerror", answered)
}

// errSilent is the outcome of a transaction that neither completed nor aborted in time.
var errSilent = fmt.Errorf("; %w", ErrUndecided)

// transact makes and commits a transaction without waiting. A write settles on complete or abort alone: a full disk
// fires no error event, and a request's success does not mean that anything is stored. A read settles with its
// last request, which is a round trip sooner.
func (d *IndexedDB) transact(mode string, timeout time.Duration, fill func(*requests)) (wait func() error) {
	db := d.db
	if db.Nil() {
		return func() error { return ErrDisconnected }
	}
	r := &requests{}
	r.transaction = r.call(db, "transaction", []string{recordsStore, tipsStore}, mode, map[string]any{"durability": "strict"})
	if r.err != nil {
		d.drop(db)
		return func() error { return fmt.Errorf("%w: %v", ErrDisconnected, r.err) }
	}
	r.records, r.tips = r.call(r.transaction, "objectStore", recordsStore), r.call(r.transaction, "objectStore", tipsStore)
	if fill(r); r.err != nil {
		r.transaction.Call("abort")
		return func() error { return r.err }
	}

	outcome := make(chan error, 1)
	var release func()
	listen := func(listener any) {
		r.transaction.Set("oncomplete", listener)
		r.transaction.Set("onabort", listener)
		if mode == "readonly" {
			r.last.Set("onsuccess", listener)
		}
	}
	settle, release := bridge.Func(func(arg func(int) bridge.Value) any {
		if arg(0).Get("type").String() == "abort" {
			outcome <- errorOf(r.transaction)
		} else {
			outcome <- nil
		}
		listen(nil)
		release()
		return nil
	})
	listen(settle)
	// Without an explicit commit, a transaction dies with its page, or is frozen with it and holds up other tabs.
	// If it cannot be had, the automatic one remains.
	if !r.held {
		r.transaction.Call("commit")
	}
	return func() error {
		err, answered := await(outcome, timeout)
		if !answered {
			r.transaction.Call("abort")
			err = errSilent
		}
		if err == errSilent || nameOf(err) == "UnknownError" {
			d.drop(db)
		}
		return err
	}
}

// query runs a reading transaction, at once if there is a connection, and again if its failure may pass.
func (d *IndexedDB) query(fill func(*requests), collect func() error) (wait func() error) {
	var started func() error
	if !d.db.Nil() {
		started = d.transact("readonly", d.timeout, fill)
	}
	return func() (err error) {
		for range readAttempts {
			if started == nil {
				if err := d.connect(); err != nil {
					return err
				}
				started = d.transact("readonly", d.timeout, fill)
			}
			if err, started = started(), nil; err == errSilent {
				return unavailable("could not be read", silence(d.timeout))
			}
			if err == nil {
				if err = collect(); err == nil {
					return nil
				}
			}
		}
		return unavailable("could not be read", err)
	}
}

func (d *IndexedDB) Keys(prefix string) func() ([]string, error) {
	var lists [2]bridge.Value
	var keys []string
	wait := d.query(func(r *requests) {
		within := r.beginning(prefix)
		lists = [2]bridge.Value{r.call(r.records, "getAllKeys", within), r.call(r.tips, "getAllKeys", within)}
	}, func() error {
		keys = nil
		for _, request := range lists {
			list, err := request.Try("result")
			if err != nil || list.Nil() {
				return errorOf(request)
			}
			// One string crosses the bridge much faster than many.
			keys = slices.AppendSeq(keys, strings.SplitSeq(list.Must("join", "\n").String(), "\n"))
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" || !strings.HasPrefix(key, prefix) })
		return nil
	})
	return func() ([]string, error) {
		err := wait()
		return keys, err
	}
}

func (d *IndexedDB) Read(keys []string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	if len(keys) == 0 {
		return values, nil
	}
	gets := make([]bridge.Value, len(keys))
	err := d.query(func(r *requests) {
		r.transaction.Set("onerror", d.tolerate)
		r.held = true
		for i, key := range keys {
			gets[i] = r.call(r.records, "get", key)
		}
	}, func() (err error) {
		for i := 0; i < len(gets) && err == nil; i++ {
			d.pause.Offer()
			values[i], err = valueOf(gets[i])
		}
		return err
	})()
	return values, err
}

// valueOf returns nil for a record that is missing, is not one of ours, or is gone for good.
func valueOf(request bridge.Value) ([]byte, error) {
	if failure, err := request.Try("error"); err != nil || !failure.Nil() {
		err = errorOf(request)
		// Chromium has given each of these names to a record whose file is lost.
		if name := nameOf(err); name == "NotReadableError" || name == "NotFoundError" || name == "DataError" {
			return nil, nil
		}
		return nil, err
	}
	value, err := request.Try("result")
	if err != nil || !value.IsBytes() || value.Len() > partSize {
		return nil, nil
	}
	return value.Bytes(), nil
}

func (d *IndexedDB) Commit(b *Batch) func() (bool, error) {
	// A slow disk is not a silent one: allow a second for each megabyte.
	timeout := d.timeout
	for _, record := range b.Put {
		timeout += time.Duration(len(record.Value)) * time.Microsecond
	}
	var found []bridge.Value
	var moved bool
	wait := d.transact("readwrite", timeout, func(r *requests) {
		if b.While != "" {
			r.require(b.While, &moved)
		}
		// Firefox may stop a closing page's script at any point. So nothing is overwritten, and deletes come last.
		for _, record := range b.Put {
			r.call(r.records, "add", record.Value, record.Key)
		}
		for _, prefix := range b.Clear {
			within := r.beginning(prefix)
			r.call(r.records, "delete", within)
			r.call(r.tips, "delete", within)
		}
		for _, key := range b.Delete {
			r.call(r.records, "delete", key)
		}
		for _, key := range b.OldTips {
			found = append(found, r.call(r.tips, "count", key))
			r.call(r.tips, "delete", key)
		}
		// After commit(), Firefox aborts only for a failure of the last request.
		if b.NewTip != "" {
			r.call(r.tips, "add", map[string]any{"slot": b.Slot}, b.NewTip)
		}
	})
	return func() (bool, error) {
		if err := wait(); moved {
			return false, errRivalTip
		} else if err != nil {
			return false, d.explain(b, err, timeout)
		}
		return slices.ContainsFunc(found, func(count bridge.Value) bool {
			n, err := count.Try("result")
			return err == nil && n.Truthy()
		}), nil
	}
}

// explain gives the failure of a write its code.
func (d *IndexedDB) explain(b *Batch, err error, timeout time.Duration) error {
	switch name := nameOf(err); {
	case err == errSilent:
		return fmt.Errorf("%w%w", unavailable("did not confirm the write", silence(timeout)), err)
	case name == "":
		return fmt.Errorf("%w: %w", coordinator.Unavailable.Errorf("IndexedDB could not be written"), err)
	case name == "QuotaExceededError":
		// Firefox lets the next transaction only delete, and reclaims space in it. Spend that one on nothing.
		d.transact("readwrite", timeout, func(r *requests) { r.call(r.records, "delete", "") })()
		return coordinator.Quota.Errorf("the disk or this site's storage is full, so nothing was stored; earlier saves are whole. Free some space, or export the game")
	case name == "ConstraintError", name == "AbortError" && d.hasRivalTip(b):
		return errRivalTip
	}
	return unavailable("aborted the write", err)
}

// hasRivalTip is for Firefox, which reports a broken constraint after commit() as a plain AbortError.
func (d *IndexedDB) hasRivalTip(b *Batch) bool {
	if b.NewTip == "" {
		return false
	}
	tips, _ := d.Keys(prefixOf(b.Slot) + string(tipKind) + "/")()
	return slices.ContainsFunc(tips, func(key string) bool { return !slices.Contains(b.OldTips, key) })
}
