package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

func moveFixtures(format int) (browser, host string) {
	return filepath.Join(storeFixture(format), "moving-browser"), filepath.Join(storeFixture(format), "moving-host")
}

// The fixtures hold the story in mid-move: sealed in the browser, and staged on the host.
func TestTheCurrentFormatHasMoveFixtures(t *testing.T) {
	browser, host := moveFixtures(store.Format)
	if _, err := os.Stat(host); err == nil {
		return
	} else if !*writeFixtures {
		t.Fatalf("%v. Write it: go test ./shared/engine -run Fixtures -write-fixtures", err)
	}
	onPair(t, nil, nil, func(m *moving) {
		m.thread = m.tellStory()
		m.must(m.Close())
		m.startBrowser()
		m.pair()
		m.cutOff(api.PlaceHost, api.MovesActivate.Name, "by itself")
		writeFolder(t, browser, m.closed())
		writeFolder(t, host, m.host.closed())
	})
}

func TestMoveFixturesFinish(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			browser, host := moveFixtures(format)
			onPair(t, readFolder(t, browser), readFolder(t, host), func(m *moving) {
				time.Sleep(time.Minute)
				story := m.titled(storyTitle)
				m.thread = story.ID
				same(m.rig, "the thread's place", []api.Place{story.Place, story.Moving}, []api.Place{api.PlaceHost, ""})
				same(m.rig, "its line on the host", m.host.line(story.ID), storyLine)
				spent := do(m.rig, api.SpendGet, api.SpendParams{SpendFilter: api.SpendFilter{Thread: story.ID}}).Total
				m.move(api.PlaceBrowser)
				same(m.rig, "its cost on the host", spent, do(m.rig, api.SpendGet, api.SpendParams{}).Total)
				m.wantStory(story.ID)
			})
		})
	}
}
