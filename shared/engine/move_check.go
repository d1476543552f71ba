package engine

import (
	"context"
	"fmt"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
)

func init() {
	handle(api.ThreadsCheckMove, (*Engine).checkMove)
	handle(api.MovesOffer, (*Engine).offer)
	handle(api.MovesAssess, (*Engine).assess)
}

var errTooLargeToReturn = api.Errorf(api.Limit,
	"The thread is larger than the %d GB that a browser takes back. Free its old lines, or leave it on the host.", api.MaxReturnBytes/1_000_000_000)

func (e *Engine) checkMove(ctx context.Context, params api.MoveParams) (check api.MoveCheck, err error) {
	l, err := e.hostForMove(params)
	if err != nil {
		return check, err
	}
	var source, destination api.Caller = e, l
	if params.To == api.PlaceBrowser {
		source, destination = l, e
	}
	ref := api.ThreadRef{Thread: params.Thread}
	if onHost := e.remote.has(params.Thread); onHost == (params.To == api.PlaceHost) {
		if !onHost {
			if _, err := e.threadAfter(params.Thread, (*thread).checkStaying); err != nil {
				return check, err
			}
		}
		return check, api.Errorf(api.Conflict, "This thread already lives there.")
	}
	if check, err = api.MovesOffer.Call(ctx, source, ref); err != nil {
		return check, err
	}
	lacks, err := api.MovesAssess.Call(ctx, destination, check.MoveNeeds)
	check.Obstacles, check.LackedPacks = append(check.Obstacles, lacks.Obstacles...), lacks.Packs
	switch {
	case err != nil:
	case params.To == api.PlaceBrowser && check.Bytes > api.MaxReturnBytes:
		check.Obstacles = append([]api.Obstacle{{Kind: api.ObstacleSize, Message: errTooLargeToReturn.Message}}, check.Obstacles...)
	case params.To == api.PlaceHost && check.Connection != "" && len(lacks.Obstacles) == 0:
		keys, err := api.KeysList.Call(ctx, l, api.Empty{})
		check.NoKey = err == nil && !slices.ContainsFunc(keys.Keys, func(key api.KeyInfo) bool { return key.Connection == check.Connection })
	}
	return check, err
}

func (e *Engine) offer(_ context.Context, ref api.ThreadRef) (check api.MoveCheck, err error) {
	err = e.withThread(ref.Thread, func(t *thread) (err error) {
		if err := checkHere(t.departure()); err != nil {
			return err
		}
		check.Connection, check.Model, check.Obstacles = t.shown.Connection, t.shown.Model, t.obstacles()
		check.Underway, check.Terminal = len(t.flights) > 0, t.liveTerminal() != nil
		check.Packs = e.versionsOf(t.shown.Packs)
		for _, cmd := range t.commands {
			if cmd.job != 0 {
				check.Jobs++
			}
		}
		check.Tasks = len(t.shown.Tasks)
		if connection, err := e.host.Connection(check.Connection); err == nil {
			check.Server = connection.BaseURL
		}
		check.Bytes, err = t.store.Bytes()
		return err
	})
	return check, err
}

func (t *thread) obstacles() []api.Obstacle {
	found := []api.Obstacle{}
	if t.problem != nil {
		found = append(found, api.Obstacle{Kind: api.ObstacleStore, Message: t.problem.Message})
	}
	if err := notForTasks(t.id, "be moved"); err != nil {
		found = append(found, api.Obstacle{Kind: api.ObstacleTask, Message: err.Error()})
	}
	if t.shown.Agent.Drives {
		found = append(found, api.Obstacle{Kind: api.ObstacleAgent, Message: "Another agent makes this thread's calls, so it stays in the browser. Fork it, and move the fork."})
	}
	if at, _ := t.store.Position(); at.Info.Folder.ID != "" {
		found = append(found, api.Obstacle{
			Kind: api.ObstacleFolder, Message: "This thread is linked to a folder, which cannot go with it. Apply its changes, unlink the folder, and move it then.",
		})
	}
	return found
}

func (t *thread) firstObstacle() error {
	if t.problem != nil {
		return t.problem
	} else if found := t.obstacles(); len(found) > 0 {
		return obstacleError(found[0])
	}
	return nil
}

func obstacleError(obstacle api.Obstacle) error {
	kinds := map[api.ObstacleKind]api.ErrorKind{api.ObstacleSize: api.Limit, api.ObstacleRoom: api.Unavailable, api.ObstacleStore: api.Unavailable}
	if kind, known := kinds[obstacle.Kind]; known {
		return api.Errorf(kind, "%s", obstacle.Message)
	}
	return api.Errorf(api.Conflict, "%s", obstacle.Message)
}

func (e *Engine) assess(_ context.Context, needs api.MoveNeeds) (api.MoveLacks, error) {
	lacks := api.MoveLacks{Obstacles: []api.Obstacle{}, Packs: e.lackedPacks(needs.Packs)}
	if lack, err := e.lackOfConnection(needs); err != nil {
		return lacks, err
	} else if lack != "" {
		lacks.Obstacles = append(lacks.Obstacles, api.Obstacle{Kind: api.ObstacleConnection, Message: lack})
	}
	if e.ports.Room == nil {
		return lacks, nil
	}
	// The bundle and the staged copy are on the disk together.
	if room, err := e.ports.Room(); err == nil && room/2 < needs.Bytes {
		const megabyte = 1_000_000
		lacks.Obstacles = append(lacks.Obstacles, api.Obstacle{Kind: api.ObstacleRoom, Message: fmt.Sprintf(
			"The destination has %d MB of disk space free, and the move needs %d MB. Free some there.", room/megabyte, needs.Bytes/(megabyte/2)+1)})
	}
	return lacks, nil
}

// lackOfConnection keeps a transcript from a server that the user did not choose for it. One on
// the user's own machine or network is taken as the same, since its address depends on who asks.
func (e *Engine) lackOfConnection(needs api.MoveNeeds) (string, error) {
	switch own, err := e.host.Connection(needs.Connection); {
	case needs.Connection == "":
	case api.KindOf(err) == api.NotFound:
		return fmt.Sprintf("The destination has no connection %.80q for this thread's model. Copy or add it there, or choose another model.", needs.Connection), nil
	case err != nil:
		return "", err
	case needs.Server != "" && own.BaseURL != needs.Server && (!provider.IsPrivate(own.BaseURL) || !provider.IsPrivate(needs.Server)):
		return fmt.Sprintf("The connection %.80q leads to %s at the destination, and not to %.200s. Make the two the same, or choose another model.",
			needs.Connection, own.BaseURL, needs.Server), nil
	}
	return "", nil
}
