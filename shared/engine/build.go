package engine

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/store"
)

// build makes a new thread, and lets fill, if not nil, write into it. The thread
// appears whole or not at all, even across a crash.
func (e *Engine) build(info store.Info, fill func(*store.Thread) error) (api.Thread, error) {
	id, err := e.newID()
	if err != nil {
		return api.Thread{}, err
	}
	if err := e.buildAs(id, info, fill); err != nil {
		return api.Thread{}, err
	}
	return e.threadAfter(id, func(*thread) error { return nil })
}

func (e *Engine) buildAs(id string, info store.Info, fill func(*store.Thread) error) error {
	e.setBuilding(id, true)
	built, err := e.buildStore(id, info, fill)
	if err != nil {
		e.discard(id)
		return err
	}
	t := &thread{engine: e, id: id, store: built, active: true}
	t.mu.Lock()
	defer t.unlock()
	e.mu.Lock()
	e.threads[id] = t
	delete(e.building, id)
	e.mu.Unlock()
	return t.publish(nil)
}

func (e *Engine) buildStore(id string, info store.Info, fill func(*store.Thread) error) (*store.Thread, error) {
	if err := e.host.SetWork(id, store.Building); err != nil {
		return nil, err
	}
	built, err := store.Create(e.ports.Disk, id, info)
	if err != nil {
		return nil, err
	}
	if fill != nil {
		err = fill(built)
	}
	if err == nil {
		err = e.host.SetWork(id, store.Active)
	}
	if err != nil {
		_ = built.Close()
		return nil, err
	}
	return built, nil
}

// discard removes a thread that was not finished. If that fails, the next start tries again.
func (e *Engine) discard(id string) {
	if sqlitedb.Remove(e.ports.Disk, store.FileName(id)) == nil {
		_ = e.host.ClearWork(id)
		e.setBuilding(id, false)
	}
}

func (e *Engine) setBuilding(id string, building bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if building {
		e.building[id] = true
	} else {
		delete(e.building, id)
	}
}

func (e *Engine) isBuilding(id string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.building[id]
}
