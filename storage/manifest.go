package storage

import "savestone/coordinator"

const manifestVersion = 1

// placement says where a generation's bodies are and how it stands in the history. It can be read even if the
// envelope's format cannot, so that an older build neither prunes a newer one's bodies nor fails to export them.
type placement struct {
	revision int
	// writtenAt is in seconds since 1970.
	writtenAt int
	pins      []Pin
	bodies    []name
}

func (p *placement) encode(head []byte) []byte {
	var inner writer
	inner.int(p.revision)
	inner.int(p.writtenAt)
	inner.int(len(p.pins))
	for _, pin := range p.pins {
		inner.byte(byte(pin.Reason))
		inner.int(pin.Revision)
	}
	inner.int(len(p.bodies))
	for _, body := range p.bodies {
		inner.int(body.revision)
		inner.int(body.index)
	}
	w := writer{manifestVersion}
	w.bytes(inner)
	w.seal(0)
	return append(w, head...)
}

// decodeManifest returns the placement and the envelope's head, which it does not check.
func decodeManifest(data []byte, revision int) (*placement, []byte, error) {
	outer := &reader{data: data}
	outer.take(1, "")
	r := &reader{data: outer.bytes(len(data), "")}
	outer.take(checksumSize, "")
	if outer.err != nil || !sealed(data[:len(data)-len(outer.data)]) || data[0] == 0 {
		return nil, nil, coordinator.Corrupt.Errorf("its manifest is missing or fails its checksum")
	}
	if data[0] > manifestVersion {
		return nil, nil, newerFormat(int(data[0]), manifestVersion)
	}

	p := &placement{revision: r.int(maxNumber, "a revision"), writtenAt: r.int(maxNumber, "the time")}
	for range r.int(len(r.data), "the number of pins") {
		p.pins = append(p.pins, Pin{Reason(r.flags(0xff, "a pin")), r.int(maxNumber, "a revision")})
	}
	for range r.int(len(r.data), "the number of bodies") {
		p.bodies = append(p.bodies, name{bodyKind, r.int(maxNumber, "a revision"), r.int(maxNumber, "an index")})
	}
	if r.end("the manifest") != nil || p.revision != revision {
		return nil, nil, coordinator.Corrupt.Errorf("its manifest is malformed or belongs to another generation")
	}
	return p, outer.data, nil
}
