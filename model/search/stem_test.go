package search

import (
	"strings"
	"testing"
)

func TestFormsOfAWordMeet(t *testing.T) {
	seen := map[string]string{}
	for _, forms := range []string{
		"create creates created creating creation creator", "copy copies copied copying", "run runs running", "add adds added adding",
		"address addresses", "status statuses", "box boxes", "id ids", "string strings", "feed feeds", "notify notification notifications",
		"summarize summarization", "deploy deployment deployed", "use uses", "user users", "cancel cancelled canceled",
	} {
		words := strings.Fields(forms)
		root := stem(words[0])
		for _, word := range words {
			if stem(word) != root {
				t.Errorf("%s gives %s, and %s gives %s", words[0], root, word, stem(word))
			}
		}
		if seen[root] != "" {
			t.Errorf("%s meets %s", words[0], seen[root])
		}
		seen[root] = words[0]
	}
}
