package storage

import (
	"encoding/binary"
	"slices"
)

// Encode returns the whole envelope. What is missing from a damaged body is written as zeros, so that the other
// sections stay where the header says that they are.
func (e *Envelope) Encode() []byte {
	out := e.head()
	out = slices.Grow(out, declaredLength(out)-len(out))
	for _, body := range e.Bodies() {
		end := len(out) + body.Length
		for _, part := range body.Parts {
			out = append(out, part[:min(len(part), end-len(out))]...)
		}
		out = out[:end]
	}
	return out
}

// Length is the length of what Encode returns.
func (e *Envelope) Length() int { return declaredLength(e.head()) }

func declaredLength(head []byte) int { return int(binary.LittleEndian.Uint32(head[10:])) }

// head returns the preamble and the header.
func (e *Envelope) head() []byte {
	w := make(writer, preambleSize, 128+len(e.Meta)+32*len(e.Sections))
	w.string(e.Game)
	w.int(e.Version)
	w.int(int(max(e.SavedAt, 0)))
	w.byte(flag(e.Map != nil, hasMap) | flag(e.Meta != nil, hasMeta) | flag(e.Thumbnail != nil, hasThumbnail))
	if e.Map != nil {
		w.string(*e.Map)
	}
	if e.Meta != nil {
		w.bytes(e.Meta)
	}
	if t := e.Thumbnail; t != nil {
		w.string(t.MediaType)
		w.int(t.Body.Length)
		w.uint32(t.Body.Checksum)
	}
	w.int(len(e.Sections))
	for _, s := range e.Sections {
		w.string(s.Key)
		w.int(s.Version)
		w.byte(flag(s.Required, isRequired) | flag(s.Body.Deflated, isDeflated))
		w.int(s.Body.Size)
		w.int(s.Body.Length)
		w.uint32(s.Body.Checksum)
	}
	headerSize := len(w) - preambleSize
	w.seal(preambleSize)

	total := len(w)
	for _, body := range e.Bodies() {
		total += body.Length
	}
	preamble := append(w[:0], magic...)
	preamble = binary.LittleEndian.AppendUint16(preamble, FormatVersion)
	preamble.uint32(uint32(headerSize))
	preamble.uint32(uint32(total))
	preamble.seal(0)
	return w
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}
