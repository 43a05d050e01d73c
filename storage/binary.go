package storage

import (
	"encoding/binary"
	"hash/crc32"
	"unicode/utf8"

	"savestone/coordinator"
)

const checksumSize = 4

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// writer appends the format's primitive types.
type writer []byte

func (w *writer) byte(b byte)     { *w = append(*w, b) }
func (w *writer) uint32(n uint32) { *w = binary.LittleEndian.AppendUint32(*w, n) }
func (w *writer) int(n int)       { *w = binary.AppendUvarint(*w, uint64(n)) }
func (w *writer) bytes(b []byte)  { w.int(len(b)); *w = append(*w, b...) }
func (w *writer) string(s string) { w.int(len(s)); *w = append(*w, s...) }

// seal appends the checksum of everything from offset on.
func (w *writer) seal(offset int) { w.uint32(checksum((*w)[offset:])) }

// reader takes the format's primitive types off the front of data. After a failure it returns zeros, so callers
// check err once.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err, r.data = err, nil
	}
}

func (r *reader) take(n int, field string) []byte {
	if n > len(r.data) {
		r.fail(coordinator.Corrupt.Errorf("%s runs past the end of its record", field))
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) uint32(field string) uint32 {
	if b := r.take(4, field); r.err == nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// flags reads a byte in which only the known bits may be set.
func (r *reader) flags(known byte, field string) byte {
	b := r.take(1, field)
	if r.err == nil && b[0]&^known != 0 {
		r.fail(coordinator.Corrupt.Errorf("%s has unknown bits set: %#x", field, b[0]))
	}
	if r.err != nil {
		return 0
	}
	return b[0]
}

func (r *reader) int(limit int, field string) int {
	n, size := binary.Uvarint(r.data)
	switch {
	case size <= 0:
		r.fail(coordinator.Corrupt.Errorf("%s is not a number", field))
	case n > uint64(limit):
		r.fail(tooLarge(field, n, limit))
	default:
		r.data = r.data[size:]
		return int(n)
	}
	return 0
}

func (r *reader) bytes(limit int, field string) []byte { return r.take(r.int(limit, field), field) }

func (r *reader) name(field string) string {
	b := r.bytes(MaxName, field)
	if !utf8.Valid(b) {
		r.fail(coordinator.Corrupt.Errorf("%s is not UTF-8", field))
	}
	return string(b)
}

// end returns the first failure, or one for bytes left over.
func (r *reader) end(record string) error {
	if len(r.data) > 0 {
		r.fail(coordinator.Corrupt.Errorf("%s has %d bytes too many", record, len(r.data)))
	}
	return r.err
}

func tooLarge[N int | uint64](field string, n N, limit int) error {
	return coordinator.TooLarge.Errorf("%s is %d, over the limit of %d", field, n, limit)
}
