package storage

import (
	"encoding/binary"
	"strings"

	"savestone/coordinator"
)

// maxExpansion is the most that DEFLATE can make of one byte.
const maxExpansion = 1032

// Decode reads a whole envelope and checks every checksum. It inflates nothing, and the result refers to data.
func Decode(data []byte, maxBytes int, pause coordinator.Pause) (*Envelope, error) {
	e, err := DecodeDamaged(data, maxBytes)
	if err == nil {
		err = e.Verify(pause)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// DecodeDamaged reads an envelope without checking its bodies. If the head is whole but the length is wrong, it
// returns the envelope along with the error, so that intact sections can be salvaged.
func DecodeDamaged(data []byte, maxBytes int) (*Envelope, error) {
	e, rest, err := decodeHead(data, maxBytes)
	if err != nil {
		return nil, err
	}
	for _, body := range e.Bodies() {
		n := min(body.Length, len(rest))
		body.Parts, rest = split(rest[:n]), rest[n:]
	}
	if total := declaredLength(data); len(data) < total {
		return e, truncated(len(data), total)
	}
	if len(rest) > 0 {
		return e, coordinator.Corrupt.Errorf("%d unexpected bytes follow the end of the save", len(rest))
	}
	return e, nil
}

func truncated(have, want int) error {
	return coordinator.Truncated.Errorf("the save is cut off: %d of its %d bytes are missing; copy it again, to the very end", want-have, want)
}

// decodeHead reads the preamble and the header, and returns what follows them. The bodies have no parts yet.
func decodeHead(data []byte, maxBytes int) (*Envelope, []byte, error) {
	headerSize, err := decodePreamble(data)
	if err != nil {
		return nil, nil, err
	}
	headSize := preambleSize + headerSize + checksumSize
	if headSize > declaredLength(data) {
		return nil, nil, coordinator.Corrupt.Errorf("the header is longer than the save")
	}
	if len(data) < headSize {
		return nil, nil, truncated(len(data), declaredLength(data))
	}
	if !sealed(data[preambleSize:headSize]) {
		return nil, nil, coordinator.Corrupt.Errorf("the header fails its checksum")
	}
	e, err := decodeHeader(&reader{data: data[preambleSize : headSize-checksumSize]})
	if err == nil {
		err = e.CheckLimits(maxBytes)
	}
	if err == nil {
		err = e.checkLengths(declaredLength(data) - headSize)
	}
	if err != nil {
		return nil, nil, err
	}
	return e, data[headSize:], nil
}

func decodePreamble(data []byte) (headerSize int, err error) {
	if len(data) == 0 || !strings.HasPrefix(magic, string(data[:min(len(data), len(magic))])) {
		return 0, coordinator.NotASave.Errorf("these %d bytes do not begin like a Savestone save", len(data))
	}
	if len(data) < preambleSize {
		return 0, coordinator.Truncated.Errorf("the save is cut off: all but its first %d bytes are missing", len(data))
	}
	version := binary.LittleEndian.Uint16(data[4:])
	headerSize = int(binary.LittleEndian.Uint32(data[6:]))
	switch {
	case !sealed(data[:preambleSize]) || version == 0:
		return 0, coordinator.Corrupt.Errorf("the first bytes of the save are damaged")
	case version > FormatVersion:
		return 0, newerFormat(int(version), FormatVersion)
	case headerSize > maxHeader:
		return 0, tooLarge("the size of the header", headerSize, maxHeader)
	}
	return headerSize, nil
}

func newerFormat(found, known int) error {
	return coordinator.NewerFormat.Errorf("the save has format version %d, and this build reads up to version %d; update the game", found, known)
}

// sealed reports whether data ends with the checksum of what comes before.
func sealed(data []byte) bool {
	end := len(data) - checksumSize
	return checksum(data[:end]) == binary.LittleEndian.Uint32(data[end:])
}

func decodeHeader(r *reader) (*Envelope, error) {
	e := &Envelope{
		Game:    r.name("the length of the game id"),
		Version: r.int(MaxVersion, "the save's version"),
		SavedAt: int64(r.int(maxNumber, "the time")),
	}
	flags := r.flags(hasMap|hasMeta|hasThumbnail, "the header")
	if flags&hasMap != 0 {
		e.Map = new(r.name("the length of the map"))
	}
	if flags&hasMeta != 0 {
		e.Meta = append([]byte{}, r.bytes(maxMeta, "the size of meta")...)
	}
	if flags&hasThumbnail != 0 {
		mediaType, size := r.name("the length of the media type"), r.int(1<<32, "the size of the thumbnail")
		e.Thumbnail = &Thumbnail{mediaType, &Body{Size: size, Length: size, Checksum: r.uint32("the thumbnail")}}
	}
	count := r.int(MaxSections, "the number of sections")
	seen := make(map[string]bool, count)
	for range count {
		key, version := r.name("the length of a key"), r.int(MaxVersion, "a section's version")
		flags := r.flags(isRequired|isDeflated, "a section")
		body := &Body{
			Deflated: flags&isDeflated != 0,
			Size:     r.int(1<<40, "a section's size"),
			Length:   r.int(1<<32, "a section's stored size"),
			Checksum: r.uint32("a section"),
		}
		if key == "" || seen[key] {
			r.fail(coordinator.Corrupt.Errorf("the key %q is empty or repeated", key))
			break
		}
		seen[key] = true
		e.Sections = append(e.Sections, Section{key, version, flags&isRequired != 0, body})
	}
	return e, r.end("the header")
}

func (e *Envelope) checkLengths(declared int) error {
	for _, s := range e.Sections {
		// Writers store a payload as it is unless deflating makes it shorter. The slack allows for others.
		plausible := s.Body.Size <= s.Body.Length*maxExpansion && s.Body.Length <= s.Body.Size+s.Body.Size/8+64
		if s.Body.Deflated && !plausible || !s.Body.Deflated && s.Body.Size != s.Body.Length {
			return coordinator.Corrupt.Errorf("section %q claims that %d stored bytes hold %d", s.Key, s.Body.Length, s.Body.Size)
		}
	}
	total := 0
	for _, body := range e.Bodies() {
		total += body.Length
	}
	if total != declared {
		return coordinator.Corrupt.Errorf("the bodies add up to %d bytes, but the save declares %d", total, declared)
	}
	return nil
}
