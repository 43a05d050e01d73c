package bridge

import (
	"io"

	"savestone/coordinator"
)

// Payload is a payload that stays in JavaScript's memory (web/src/values/payload.ts). It streams through Go in
// small pieces, so the size of a save hardly shows in WebAssembly memory, which never shrinks.
type Payload struct {
	Value
	weight int
}

const pieceSize = 32 << 10

var (
	// Pinned counts the bytes of JavaScript memory that Go has taken handles on. Go's collector cannot see them,
	// so whoever schedules it must, and then resets this.
	Pinned int

	piece       = NewBytes(make([]byte, pieceSize))
	spareBuffer []byte
)

// NewPayload takes a handle on a JavaScript payload.
func NewPayload(v Value) *Payload {
	p := &Payload{v, v.Get("weight").Int()}
	Pinned += p.weight
	return p
}

// SizeHint is the payload's length if its text is ASCII, and otherwise less.
func (p *Payload) SizeHint() int { return p.weight }

func (p *Payload) WriteTo(w io.Writer) (total int64, err error) {
	// A write may pause, and an exit save may start meanwhile, so the buffer has one user at a time.
	buffer := spareBuffer
	if spareBuffer = nil; buffer == nil {
		buffer = make([]byte, pieceSize)
	}
	defer func() { spareBuffer = buffer }()

	for next := p.Must("reader"); err == nil; {
		n := must(next.Invoke(piece)).Int()
		if n == 0 {
			break
		}
		piece.CopyTo(buffer[:n])
		n, err = w.Write(buffer[:n])
		total += int64(n)
	}
	return total, err
}

func (p *Payload) Equal(other coordinator.Payload) bool {
	o, ok := other.(*Payload)
	return ok && (p == o || p.Must("equals", o.Value).Truthy())
}

// Sink fills a Uint8Array from the start.
type Sink struct {
	Array  Value
	offset int
}

func NewSink(size int) *Sink { return &Sink{Array: Value{must(uint8Array.safe.New(size))}} }

func (s *Sink) Write(data []byte) (int, error) {
	s.Array.Must("subarray", s.offset).Fill(data)
	s.offset += len(data)
	return len(data), nil
}

// ToJS returns a JavaScript payload or, for one in Go's memory, a Uint8Array.
func ToJS(payload coordinator.Payload) Value {
	if p, ok := payload.(*Payload); ok {
		return p.Value
	}
	return NewBytes(payload.(coordinator.Bytes))
}
