package tools

import (
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// local makes a Tool.Local of a function from decoded arguments to a result's text.
func local[Args any](run func(*Files, Args) (string, error)) func(*Files, string) (transcript.Report, error) {
	return localReport(func(files *Files, args Args) (transcript.Report, error) {
		text, err := run(files, args)
		return transcript.Report{Text: text}, err
	})
}

// localReport is local for a tool whose result holds more than text.
func localReport[Args any](run func(*Files, Args) (transcript.Report, error)) func(*Files, string) (transcript.Report, error) {
	return func(files *Files, arguments string) (transcript.Report, error) {
		var args Args
		if err := strictjson.Decode([]byte(arguments), &args); err != nil {
			return transcript.Report{Outcome: transcript.OutcomeError, Text: badArguments(err).Error()}, nil
		}
		report, err := run(files, args)
		switch {
		case err == nil:
			report.Outcome = transcript.OutcomeOK
			return report, nil
		case api.KindOf(err) == api.Corrupt:
			return transcript.Reportf(transcript.OutcomeError, "%v. Tell the user; rewinding the thread may bring the file back.", err), nil
		case isRefusal(err):
			return transcript.Report{Outcome: transcript.OutcomeError, Text: err.Error()}, nil
		}
		return transcript.Report{}, err
	}
}

// isRefusal tells what a model can work around from a failure of the store.
func isRefusal(err error) bool {
	kind := api.KindOf(err)
	return kind == api.Invalid || kind == api.NotFound || kind == api.Limit || kind == api.Corrupt
}

// counted puts a number before a noun, in the right form.
func counted[N int | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
