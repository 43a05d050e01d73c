package participants

import (
	"errors"
	"iter"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unsafe"

	"savestone/coordinator"
)

// The built-ins read their sections as tagged JSON (docs/format.md), and pass on the text of whatever they accept.
// encoding/json would be ten times slower here and add 100 KB to the download.
//
// This reader checks structure, but not the spelling of numbers and escapes: all text also goes through JSON.parse
// before any of it reaches the game.

// maxNesting allows for the wrappers that tagging adds to a value's 1,000 levels.
const maxNesting = 3100

var errSyntax = errors.New("it is not valid JSON")

// node is one JSON value. Its descendants follow it in the slice.
type node struct {
	key, text string
	// span counts the node and its descendants.
	span int
	// tagged means that it is an object with the key "$".
	tagged bool
}

// value is a node with its descendants, or nil for one that is missing or undefined.
type value []node

type parser struct {
	text  string
	at    int
	nodes []node
}

// parse reads one value.
func parse(text string) (value, error) {
	p := parser{text: text}
	if !p.value() || skipSpace(text, p.at) < len(text) {
		return nil, errSyntax
	}
	return p.nodes, nil
}

// parseList calls each with the items of an array in turn. An item is valid only during its call, since they
// share their nodes; the strings in it stay valid.
func parseList(text string, pause coordinator.Pause, each func(value)) error {
	p := parser{text: text}
	if !p.accept('[') {
		return errors.New("it is not a list")
	}
	for count := 0; !p.accept(']'); count++ {
		if count > 0 && !p.accept(',') || !p.value() {
			return errSyntax
		}
		if each(p.nodes); count%128 == 127 {
			pause.Offer()
		}
	}
	if skipSpace(text, p.at) < len(text) {
		return errSyntax
	}
	return nil
}

func skipSpace(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}

func (p *parser) accept(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] <= ' ' {
		p.at = skipSpace(p.text, p.at)
	}
	if p.at == len(p.text) || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

// What the parser expects next.
const (
	wantValue = iota
	wantKey
	wantColon
	wantComma
)

// For testing eight bytes at once: (x-ones) &^ x & highs marks the first zero byte of x, on a little-endian machine.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// value reads the next value into p.nodes. In WebAssembly a Go call costs as much as reading a token, and each
// branch taken nearly as much as a call. So this is one loop, which scans by words and takes the usual punctuation
// along with the token before it.
func (p *parser) value() bool {
	text, at, nodes := p.text, p.at, p.nodes[:0]
	base := unsafe.Pointer(unsafe.StringData(text))
	// parent indexes the innermost open container. While one is open, its span holds its own parent, and its text
	// runs to the end of the input. next is what follows a comma in it.
	parent, depth, want, next, key := -1, 0, wantValue, wantValue, ""
	for at < len(text) {
		c, start := text[at], at
		at++
		switch {
		case c == '"' && want <= wantKey:
			for at+8 <= len(text) {
				word := *(*uint64)(unsafe.Add(base, at))
				quotes, slashes := word^'"'*ones, word^'\\'*ones
				stops := ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs
				if at += bits.TrailingZeros64(stops) >> 3; stops != 0 {
					break
				}
			}
			escaped := false
			for ; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at, escaped = at+1, true
				}
			}
			if at++; at > len(text) {
				return false
			}
			if want == wantKey {
				if want, key = wantColon, text[start+1:at-1]; escaped {
					key = unescape(key)
				}
				if key == "$" {
					nodes[parent].tagged = true
				}
				if at < len(text) && text[at] == ':' {
					at, want = at+1, wantValue
				}
				continue
			}
			nodes = append(nodes, node{key: key, text: text[start:at], span: 1})
		case c|0x20 == '}':
			if parent < 0 || want != wantComma && (parent != len(nodes)-1 || want != next) {
				return false
			}
			// Each closing bracket is two characters on from its opening one.
			closed := &nodes[parent]
			if closed.text[0]+2 != c {
				return false
			}
			closed.text = closed.text[:len(closed.text)-len(text)+at]
			parent, closed.span, depth = closed.span, len(nodes)-parent, depth-1
			if next = wantValue; parent >= 0 && nodes[parent].text[0] == '{' {
				next = wantKey
			}
		case c|0x20 == '{' && want == wantValue:
			nodes = append(nodes, node{key: key, text: text[start:], span: parent})
			if parent, key, depth = len(nodes)-1, "", depth+1; depth > maxNesting {
				return false
			}
			if next = wantValue; c == '{' {
				next = wantKey
			}
			want = next
			continue
		case c > ',' && want == wantValue:
			for at+8 <= len(text) {
				word := *(*uint64)(unsafe.Add(base, at))
				closers := (word | 0x20*ones) ^ '}'*ones
				stops := ((closers-ones)&^closers | (word-(','+1)*ones)&^word) & highs
				if at += bits.TrailingZeros64(stops) >> 3; stops != 0 {
					break
				}
			}
			for at < len(text) && (text[at] > ',' && text[at]|0x20 != '}' || text[at] == '+') {
				at++
			}
			nodes = append(nodes, node{key: key, text: text[start:at], span: 1})
		case c == ':' && want == wantColon:
			want = wantValue
			continue
		case c == ',' && want == wantComma:
			want, key = next, ""
			continue
		case c == ' ' || c == '\n' || c == '\r' || c == '\t':
			continue
		default:
			return false
		}
		if parent < 0 {
			p.at, p.nodes = at, nodes
			return true
		}
		if want = wantComma; at < len(text) && text[at] == ',' {
			at, want, key = at+1, next, ""
		}
	}
	return false
}

// unescape takes the inside of a JSON string.
func unescape(text string) string {
	var units []uint16
	for {
		plain, rest, found := strings.Cut(text, `\`)
		units = append(units, utf16.Encode([]rune(plain))...)
		if !found || rest == "" {
			return string(utf16.Decode(units))
		}
		unit, length := uint64(rest[0]), 1
		if i := strings.IndexByte("bfnrt", rest[0]); i >= 0 {
			unit = uint64("\b\f\n\r\t"[i])
		} else if rest[0] == 'u' && len(rest) >= 5 {
			unit, _ = strconv.ParseUint(rest[1:5], 16, 16)
			length = 5
		}
		units, text = append(units, uint16(unit)), rest[length:]
	}
}

// members yields the items of an array, or the fields of an object with their keys.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for i := 1; i < len(v) && yield(v[i].key, v[i:i+v[i].span]); i += v[i].span {
		}
	}
}
