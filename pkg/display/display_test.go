package display

import "testing"

func TestLineSpellsOutWhatATerminalWouldObey(t *testing.T) {
	if got, want := Line("é\r\n\x1b[2J\u202e"), `é  \x1b[2J\u202e`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCutKeepsWholeCharacters(t *testing.T) {
	for limit, want := range map[int]string{2: "a…", 3: "aé…", 4: "aéb"} {
		if got := Cut("aéb", limit); got != want {
			t.Errorf("%d bytes: got %q, want %q", limit, got, want)
		}
	}
}

func TestTailKeepsWholeCharacters(t *testing.T) {
	for limit, want := range map[int]string{2: "b", 3: "éb", 9: "aéb"} {
		if got := Tail("aéb", limit); got != want {
			t.Errorf("%d bytes: got %q, want %q", limit, got, want)
		}
	}
}
