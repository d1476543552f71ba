package linux

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"bobbin/internal/linux/ninep"
	"bobbin/internal/linux/wire"
	"bobbin/shared/engine"
)

// idleRooms is how many threads keep their temporary files while they run nothing.
const idleRooms = 3

// room is a thread's place in the guest.
type room struct {
	thread string
	number uint32
	// spare is started after a command, so that the next need not wait for bash.
	spare *shell
	// running counts its commands, and used orders it among the rooms.
	running int
	used    uint32
}

// shell is a bash in the guest. Until it has a run, it waits with an empty workspace.
type shell struct {
	id    uint32
	room  *room
	share *ninep.Share
	run   *run
	// lingered counts the beats since it was killed.
	killed   bool
	lingered int
}

func (g *guest) nextID() uint32 {
	g.lastID++
	return g.lastID
}

func (g *guest) begin(r *run) {
	in := g.roomOf(r.Thread)
	if in.spare != nil && r.Terminal == nil {
		r.shell, in.spare = in.spare, nil
	} else {
		r.shell = g.prepare(in, r.Terminal != nil)
	}
	in.running, in.used = in.running+1, g.nextID()
	r.shell.run, r.shell.share.Root = r, r.Files
	if r.Terminal != nil {
		select {
		case size := <-r.Terminal:
			g.input(r, size)
		default:
		}
	}
	g.send(wire.Run, r.shell.id, []byte(r.Line))
}

// vacant stands for the thread of the room that a snapshot has ready.
const vacant = ""

func (g *guest) roomOf(thread string) *room {
	in := cmp.Or(g.rooms[thread], g.rooms[vacant])
	if in == nil {
		in = &room{number: g.nextID()}
	}
	if in.thread == vacant {
		delete(g.rooms, vacant)
	}
	in.thread, g.rooms[thread] = thread, in
	return in
}

func (g *guest) newShell(id uint32, in *room) *shell {
	g.shells[id] = &shell{id: id, room: in, share: g.files.Share(id, wire.FirstUser+in.number)}
	return g.shells[id]
}

func (g *guest) prepare(in *room, terminal bool) *shell {
	sh := g.newShell(g.nextID(), in)
	body := append(binary.LittleEndian.AppendUint32(nil, in.number), 0)
	if terminal {
		body[4] = 1
	}
	g.send(wire.Prepare, sh.id, body)
	return sh
}

func (g *guest) input(r *run, input engine.TerminalInput) {
	if input.Columns > 0 {
		size := binary.LittleEndian.AppendUint16(nil, uint16(input.Columns))
		g.send(wire.Resize, r.shell.id, binary.LittleEndian.AppendUint16(size, uint16(input.Rows)))
	}
	if len(input.Data) > 0 {
		g.send(wire.Input, r.shell.id, input.Data)
	}
}

func (g *guest) kill(sh *shell) {
	if g.shells[sh.id] != nil {
		sh.killed = true
		g.send(wire.Kill, sh.id, nil)
	}
}

func (g *guest) hearOf(sh *shell, frame wire.Frame) {
	switch {
	case frame.Kind == wire.Output && sh.run != nil:
		_, _ = sh.run.Output.Write(frame.Body)
	case frame.Kind == wire.Failed:
		// A guest that cannot start a shell is short of something, which a new one is not.
		g.failure = fmt.Errorf("Linux could not start a shell (%.200s), and is replaced", frame.Body)
	case frame.Kind == wire.Exit && len(frame.Body) == 2:
		flags := frame.Body[1]
		g.exited(sh, engine.Exit{
			Code: int(frame.Body[0]), OutOfMemory: flags&wire.OutOfMemory != 0,
			TooManyProcesses: flags&wire.TooManyProcesses != 0, LeftRunning: flags&wire.LeftRunning != 0,
		})
	}
}

func (g *guest) exited(sh *shell, exit engine.Exit) {
	delete(g.shells, sh.id)
	g.files.Withdraw(sh.id)
	in := sh.room
	if sh.run == nil {
		// A command can kill the spare of its room.
		if in.spare == sh {
			in.spare = nil
		}
		return
	}
	sh.run.exit = exit
	sh.end(nil)
	in.running--
	keep := idleRooms
	if exit.OutOfMemory {
		// Temporary files take memory too.
		keep = 0
	}
	if g.vacateBeyond(keep); g.rooms[in.thread] == in && in.spare == nil {
		in.spare = g.prepare(in, false)
	}
}

func (sh *shell) end(err error) {
	if sh.run != nil {
		sh.run.err = err
		close(sh.run.done)
	}
}

// vacateBeyond frees the idle rooms but for the most recently used.
func (g *guest) vacateBeyond(keep int) {
	for {
		var oldest *room
		idle := 0
		for _, r := range g.rooms {
			if r.running == 0 {
				if idle++; oldest == nil || r.used < oldest.used {
					oldest = r
				}
			}
		}
		if idle <= keep {
			return
		}
		if oldest.spare != nil {
			g.kill(oldest.spare)
		}
		g.send(wire.Vacate, oldest.number, nil)
		delete(g.rooms, oldest.thread)
	}
}
