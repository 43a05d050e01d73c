package storage

import (
	"bytes"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/flate"

	"savestone/coordinator"
)

const (
	// level is the fastest that stays within a tenth of gzip's size on real saves.
	level = 5
	// hastyLevel takes about half the time, for saves that race the closing of the page.
	hastyLevel = 1
	// stride is how much goes into the compressor between offers to pause.
	stride = 16 << 10
	// smallPayload is the size below which compressing saves nothing worth having.
	smallPayload = 64
)

// spares holds things that are costly to make. Unlike sync.Pool it survives garbage collection, because
// WebAssembly memory never shrinks anyway. One is not enough: an exit save may interrupt a paused one.
type spares[T any] chan T

func (s spares[T]) take(create func() T) T {
	select {
	case spare := <-s:
		return spare
	default:
		return create()
	}
}

func (s spares[T]) put(spare T) {
	select {
	case s <- spare:
	default:
	}
}

var packers = map[int]spares[*packer]{level: make(chan *packer, 1), hastyLevel: make(chan *packer, 1)}

// packer is the io.Writer into which a payload streams itself.
type packer struct {
	deflater *flate.Writer
	// start holds the payload while it might still turn out to be small.
	start []byte
	// pending is compressed output that does not fill a part yet.
	pending []byte
	body    *Body
	limit   int
	pause   coordinator.Pause
}

// Pack compresses a payload of at most limit bytes. hasty trades size for time.
func Pack(payload coordinator.Payload, limit int, hasty bool, pause coordinator.Pause) (*Body, error) {
	chosen := level
	if hasty {
		chosen = hastyLevel
	}
	p := packers[chosen].take(func() *packer {
		deflater, _ := flate.NewWriter(nil, chosen) // It fails only for an unknown level.
		return &packer{deflater: deflater, pending: make([]byte, 0, partSize)}
	})
	body := &Body{Deflated: true}
	p.body, p.limit, p.pause, p.start, p.pending = body, limit, pause, p.start[:0], p.pending[:0]
	defer func() {
		p.body, p.pause = nil, nil
		packers[chosen].put(p)
	}()

	if _, err := payload.WriteTo(p); err != nil {
		return nil, err
	}
	if body.Size < smallPayload {
		return Plain(bytes.Clone(p.start)), nil
	}
	pause.Offer()
	if err := p.deflater.Close(); err != nil {
		return nil, err
	}
	p.cutPart()
	return body, nil
}

func (p *packer) Write(data []byte) (int, error) {
	before := p.body.Size
	if p.body.Size += len(data); p.body.Size > p.limit {
		return 0, coordinator.TooLarge.Errorf("the save is over its size limit; save less, or raise maxBytes")
	}
	if p.body.Size < smallPayload {
		p.start = append(p.start, data...)
		return len(data), nil
	}
	if before < smallPayload {
		p.deflater.Reset((*partWriter)(p))
		if _, err := p.deflater.Write(p.start); err != nil {
			return 0, err
		}
	}
	for chunk := range slices.Chunk(data, stride) {
		p.pause.Offer()
		if _, err := p.deflater.Write(chunk); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// partWriter receives the compressor's output.
type partWriter packer

func (w *partWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), partSize-len(w.pending))
		w.pending, rest = append(w.pending, rest[:n]...), rest[n:]
		if len(w.pending) == partSize {
			(*packer)(w).cutPart()
		}
	}
	return len(data), nil
}

func (p *packer) cutPart() {
	if len(p.pending) == 0 {
		return
	}
	p.body.Parts = append(p.body.Parts, bytes.Clone(p.pending))
	p.body.Length += len(p.pending)
	p.body.Checksum = crc32.Update(p.body.Checksum, crc32.IEEETable, p.pending)
	p.pending = p.pending[:0]
}
