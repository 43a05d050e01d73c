package storage

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"

	"savestone/coordinator"
)

const fuzzMaxBytes = 1 << 20

var refusals = []coordinator.Code{coordinator.NotASave, coordinator.Truncated, coordinator.Corrupt, coordinator.TooLarge, coordinator.NewerFormat}

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if !slices.Contains(refusals, coordinator.CodeOf(err)) {
		t.Fatalf("the error has the code %q: %v", coordinator.CodeOf(err), err)
	}
}

// FuzzDecode tries each input three times, so that mutations get past the checksums: as it is, with the head's
// checksums made true, and with those of the bodies too.
func FuzzDecode(f *testing.F) {
	f.Add(smallSave(f).Encode())
	f.Add((&Envelope{}).Encode())
	f.Add((&Envelope{Game: "g", Sections: []Section{{"zeros", 1, false, packed(f, string(make([]byte, 70_000)))}}}).Encode())
	f.Add((&Envelope{Game: "g", Sections: []Section{{"noise", 1, false, packed(f, string(noise(200)))}}}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		checkDecode(t, data)
		if len(data) < preambleSize+checksumSize {
			return
		}
		end := min(preambleSize+int(binary.LittleEndian.Uint32(data[6:])), len(data)-checksumSize)
		framed := frame(data[preambleSize:end], data[end+checksumSize:])
		checkDecode(t, framed)
		if e, _ := DecodeDamaged(framed, fuzzMaxBytes); e != nil {
			for _, body := range e.Bodies() {
				body.Checksum = checksum(bytes.Join(body.Parts, nil))
			}
			checkDecode(t, e.Encode())
		}
	})
}

func checkDecode(t *testing.T, data []byte) {
	e, err := Decode(data, fuzzMaxBytes, nil)
	if err != nil {
		wantRefusal(t, err)
		return
	}
	if e.DecodedSize() > fuzzMaxBytes {
		t.Fatalf("admitted %d decoded bytes", e.DecodedSize())
	}
	again, err := Decode(e.Encode(), fuzzMaxBytes, nil)
	if err != nil || !reflect.DeepEqual(e, again) {
		t.Fatalf("%+v came back as %+v, %v", e, again, err)
	}
	for _, section := range e.Sections {
		payload, err := section.Body.Bytes(nil)
		if len(payload) > section.Body.Size || err == nil && len(payload) != section.Body.Size {
			t.Fatalf("inflated to %d bytes, declared %d: %v", len(payload), section.Body.Size, err)
		}
	}
}

// FuzzManifest covers what is read from the database before any envelope: manifests and keys.
func FuzzManifest(f *testing.F) {
	p := &placement{revision: 7, writtenAt: 1_700_000_000, pins: []Pin{{Loaded, 3}, {Damaged, 6}}, bodies: []name{{bodyKind, 7, 0}, {bodyKind, 5, 1}}}
	for _, key := range []string{"main/g/7/0", "a%2Fb/b/7-0/12", "%C3%A9/d/1-0/0", "main/t/7-123456789"} {
		f.Add(p.encode(smallSave(f).head()), key)
	}
	f.Fuzz(func(t *testing.T, data []byte, key string) {
		checkManifest(t, data)
		if len(data) > 2 {
			sealed := writer{manifestVersion}
			sealed.bytes(data[2:min(2+int(data[1]), len(data))])
			sealed.seal(0)
			checkManifest(t, sealed)
		}
		checkKey(t, key)
	})
}

func checkManifest(t *testing.T, data []byte) {
	p, head, err := decodeManifest(data, 7)
	if err != nil {
		wantRefusal(t, err)
		return
	}
	again, sameHead, err := decodeManifest(p.encode(head), 7)
	if err != nil || !reflect.DeepEqual(p, again) || !bytes.Equal(head, sameHead) {
		t.Fatalf("%+v came back as %+v, %v", p, again, err)
	}
	for _, pin := range p.pins {
		if pin.Reason.String() == "" {
			t.Fatalf("pin %d has no name", pin.Reason)
		}
	}
}

func checkKey(t *testing.T, key string) {
	// Any text may be a slot's name, and no name's prefix may reach into another's keys.
	prefix := prefixOf(key)
	if slot, ok := slotOf(prefix + "g/1/0"); slot != key || ok != (key != "") || strings.Index(prefix, "/") != len(prefix)-1 {
		t.Fatalf("slot %q has the prefix %q, which reads as %q", key, prefix, slot)
	}

	// A key has one spelling, or pruning would miss the others.
	slot, ok := slotOf(key)
	if !ok {
		return
	}
	prefix = prefixOf(slot)
	if n, ok := parseName(key[len(prefix):]); ok {
		spelt := n.stem(prefix)
		if n.kind != tipKind {
			spelt = n.key(prefix, parseNumber(key[strings.LastIndex(key, "/")+1:]))
		}
		if spelt != key {
			t.Fatalf("%q reads as %q", key, spelt)
		}
	}
}
