package schema

import "encoding/json"

// Normalize returns a tool's input schema in a form that every model API accepts.
// The same input always gives the same bytes.
func Normalize(raw json.RawMessage) json.RawMessage {
	members := ParseMembers(raw)
	members.Set("type", Quote("object"))
	if ParseMembers(members.Get("properties")) == nil {
		members.Set("properties", json.RawMessage("{}"))
	}
	return members.JSON()
}
