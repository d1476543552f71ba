package engine

import (
	"context"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesStat, (*Engine).statFiles)
}

const maxStatPaths = 10_000

func (e *Engine) statFiles(_ context.Context, params api.StatParams) (api.FileStats, error) {
	stats := api.FileStats{Files: []api.FileInfo{}}
	if len(params.Paths) > maxStatPaths {
		return stats, api.Errorf(api.Limit, "There are %d paths; files.stat takes %d at most.", len(params.Paths), maxStatPaths)
	}
	err := e.withFiles(params.Thread, func(tree workspace.Tree) error {
		stats.Version = tree.Root()
		var pacer pace.Pacer
		for _, path := range params.Paths {
			pacer.Step()
			switch file, err := tree.Stat(path); {
			case err == nil:
				file.Path = path
				stats.Files = append(stats.Files, fileInfo(file))
			case api.KindOf(err) == api.Corrupt, api.KindOf(err) == api.Unavailable, api.KindOf(err) == api.Internal:
				return err
			}
		}
		return nil
	})
	return stats, err
}
