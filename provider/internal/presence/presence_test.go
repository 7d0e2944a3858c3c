package presence

import (
	"slices"
	"testing"
)

func TestOnlyAClientWhoseLockWouldShowIsCalledDead(t *testing.T) {
	state := t.TempDir()
	announce := func(distribution, client string) *Record {
		t.Setenv("WSL_DISTRO_NAME", distribution)
		record, err := Announce(state, "box", client)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { record.Close(true) })
		return record
	}
	announce("Debian", "ELSEWHERE").Close(false)
	announce("Ubuntu", "DEAD").Close(false)
	announce("Ubuntu", "LIVE")
	if dead := announce("Ubuntu", "NEXT").Dead(); !slices.Equal(dead, []string{"DEAD"}) {
		t.Errorf("got %q", dead)
	}
}
