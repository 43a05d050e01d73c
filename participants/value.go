package participants

import (
	"math"
	"strconv"
	"strings"
	"unsafe"

	"savestone/coordinator"
)

// This file gives tagged JSON its meaning.

func (v value) first() byte {
	if v == nil {
		return 0
	}
	return v[0].text[0]
}

func (v value) text() string { return v[0].text }

// field returns the last field with this key, as JSON.parse does, without looking at tags.
func (v value) field(key string) (found value) {
	if v.first() == '{' {
		for i := 1; i < len(v); i += v[i].span {
			if v[i].key == key {
				found = v[i : i+v[i].span]
			}
		}
	}
	return found
}

// tag returns what kind of value an object stands for, or "" if it stands for itself.
func (v value) tag() string {
	marker := v.field("$")
	if marker == nil {
		return ""
	}
	if tag, _ := marker.string(); tag != "" {
		return tag
	}
	return "?"
}

// object returns the fields of a plain object, or nil for any other value.
func (v value) object() value {
	if tag := v.tag(); tag == "Object" || tag == "Dictionary" {
		v = v.field("v")
	} else if tag != "" {
		return nil
	}
	if v.first() != '{' {
		return nil
	}
	return v
}

// get returns a field of what object returned, or nil if it is missing or undefined.
func (v value) get(key string) value {
	if v = v.field(key); v.first() == '{' && v.tag() == "undefined" {
		return nil
	}
	return v
}

func (v value) isList() bool { return v.first() == '[' }
func (v value) isNull() bool { return v != nil && v.text() == "null" }
func (v value) isTrue() bool { return v != nil && v.text() == "true" }
func (v value) isBool() bool { return v.isTrue() || v != nil && v.text() == "false" }

func (v value) string() (string, bool) {
	if v.first() != '"' {
		return "", false
	}
	inside := v.text()[1 : len(v.text())-1]
	if strings.IndexByte(inside, '\\') >= 0 {
		return unescape(inside), true
	}
	return inside, true
}

// name returns a string that is not blank.
func (v value) name() (string, bool) {
	s, _ := v.string()
	return s, !Blank(s)
}

// number returns NaN for anything that is not a number, which fails every comparison.
func (v value) number() float64 {
	text := ""
	if c := v.first(); c == '-' || c >= '0' && c <= '9' {
		text = v.text()
	} else if v.tag() == "Number" {
		text, _ = v.field("v").string()
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func finite(n float64) bool { return n-n == 0 }

func wholeFrom(least, n float64) bool { return n >= least && finite(n) && n == math.Trunc(n) }

// String shows a value in a message.
func (v value) String() string {
	const most = 60
	shown := "missing"
	if tag := v.tag(); tag == "Number" || tag == "BigInt" {
		shown, _ = v.field("v").string()
	} else if tag != "" {
		shown = tag
	} else if v != nil {
		shown = v.text()
	}
	if len(shown) > most {
		return strings.ToValidUTF8(shown[:most], "") + "…"
	}
	return shown
}

// record returns a plain object with these fields, each of them already JSON with its key.
func record(fields []string) string {
	text := "{" + strings.Join(fields, ",") + "}"
	for _, field := range fields {
		if strings.HasPrefix(field, `"$":`) {
			return `{"$":"Object","v":` + text + "}"
		}
	}
	return text
}

func member(key, text string) string { return quote(key) + ":" + text }

// with returns an object's text with one field set, or removed if text is "".
func (v value) with(key, text string) string {
	var fields []string
	for k, field := range v.members() {
		if k != key {
			fields = append(fields, member(k, field.text()))
		} else if text != "" {
			fields, text = append(fields, member(k, text)), ""
		}
	}
	if text != "" {
		fields = append(fields, member(key, text))
	}
	return record(fields)
}

// taggedPrefix begins a tagged payload that has no binary data.
const taggedPrefix = "T\x00\x00\x00\x00"

func payloadOf(text string) coordinator.Payload { return coordinator.Bytes(taggedPrefix + text) }

// gathering collects a payload. It pauses, since a large one takes a while to cross the bridge.
type gathering struct {
	data  []byte
	pause coordinator.Pause
}

func (g *gathering) Write(data []byte) (int, error) {
	if len(g.data)+len(data) > cap(g.data) {
		g.data = append(make([]byte, 0, 2*(len(g.data)+len(data))), g.data...)
	}
	g.data = append(g.data, data...)
	g.pause.Offer()
	return len(data), nil
}

// textOf returns a payload's JSON, if that is all that it holds.
func textOf(payload coordinator.Payload, pause coordinator.Pause) (string, bool) {
	g := &gathering{pause: pause}
	if sized, ok := payload.(interface{ SizeHint() int }); ok {
		g.data = make([]byte, 0, sized.SizeHint())
	}
	payload.WriteTo(g)
	// Nothing else has the bytes, so they need not be copied to become a string.
	text := unsafe.String(unsafe.SliceData(g.data), len(g.data))
	if json, ok := strings.CutPrefix(text, "J"); ok {
		return json, true
	}
	return strings.CutPrefix(text, taggedPrefix)
}
