package tools

import (
	"encoding/json"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

// Recheck puts what another engine has for an executor through the checks that a model's arguments get, since the executor relies on them.
func Recheck(name string, args json.RawMessage) (json.RawMessage, error) {
	var checked any
	var err error
	switch tool, _ := Find(name); {
	case name == readPDFName:
		checked, err = recheckPDF(args)
	case name == pageAct.Spec.Name:
		checked, err = recheckStep(args)
	case tool.Outside != nil:
		checked, err = recheckCall(tool, args)
	default:
		err = api.Errorf(api.Invalid, "there is no page tool %.64q", name)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(checked)
}

func recheckPDF(args json.RawMessage) (call pdfCall, err error) {
	if err = strictjson.Decode(args, &call); err == nil {
		call.Path, err = workspace.Clean(call.Path)
	}
	return call, err
}

// recheckCall has the tool run as far as its executor. The frame only says how much is wanted, so it stays as it came.
func recheckCall(tool Tool, args json.RawMessage) (map[string]json.RawMessage, error) {
	var frame pageFrame
	var fields map[string]json.RawMessage
	if strictjson.CheckDepth(args) != nil || json.Unmarshal(args, &frame) != nil || json.Unmarshal(args, &fields) != nil {
		return nil, api.Errorf(api.Invalid, "the arguments are not those of a page tool")
	}
	for _, name := range []string{"room", "keep", "most"} {
		delete(fields, name)
	}
	own, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	app := &rehearsal{}
	if report := tool.Outside(app, string(own)); app.fields == nil {
		return nil, api.Errorf(api.Invalid, "%s", report.Text)
	}
	framed, err := json.Marshal(frame)
	if err != nil {
		return nil, err
	}
	delete(app.fields, "keep")
	return app.fields, json.Unmarshal(framed, &app.fields)
}

func recheckStep(args json.RawMessage) (pageStepCall, error) {
	var given struct {
		Tab       int64           `json:"tab,omitempty"`
		Step      json.RawMessage `json:"step"`
		Room      pageRoom        `json:"room"`
		Continues bool            `json:"continues,omitempty"`
	}
	var upload struct {
		Do    string     `json:"do"`
		Ref   string     `json:"ref"`
		Files []pageFile `json:"files"`
	}
	if err := strictjson.Decode(args, &given); err != nil {
		return pageStepCall{}, err
	}
	call, err := pageStepCall{Tab: given.Tab, Room: given.Room, Continues: given.Continues}, checkTab(given.Tab)
	switch {
	case err != nil:
	case strictjson.Decode(given.Step, &upload) == nil && upload.Do == "upload":
		step, app := &uploadStep{Do: upload.Do, Ref: upload.Ref}, &rehearsal{files: upload.Files}
		for _, file := range upload.Files {
			step.Paths = append(step.Paths, file.Name)
		}
		call.Step, err = step, step.clean(app)
	default:
		call.Step, err = parseStep(&rehearsal{}, given.Step)
	}
	return call, err
}

// rehearsal is an App that does nothing. It keeps what it is called with, and gives out its files in their order.
type rehearsal struct {
	fields map[string]json.RawMessage
	files  []pageFile
	loaded int
}

func (r *rehearsal) Call(_ string, args any) transcript.Report {
	r.fields, _ = args.(map[string]json.RawMessage)
	return transcript.Report{}
}

func (r *rehearsal) Step(_, name string, args any) transcript.Report { return r.Call(name, args) }

func (*rehearsal) Budget() int { return 0 }

func (r *rehearsal) Load(string) ([]byte, error) {
	if len(r.files) == 0 {
		return nil, api.Errorf(api.Invalid, "an upload must come with its files")
	}
	data := r.files[0].Data
	if r.files, r.loaded = r.files[1:], r.loaded+len(data); r.loaded > api.MaxPageFileBytes {
		return nil, api.Errorf(api.Limit, "the files are over the limit of %d MiB for one call", api.MaxPageFileBytes>>20)
	}
	return data, nil
}
