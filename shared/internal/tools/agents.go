package tools

import "bobbin/shared/transcript"

// ForAgents lists what another agent can call: the page tools, and enough for their uploads, downloads and long pages.
func ForAgents() []transcript.ToolSpec {
	// Such an agent has files of its own, which it must not take for these.
	const whose = " The workspace is Bobbin's, inside the browser, and not your disk. It holds downloads, long pages and files to upload."
	reading, writing := read.Spec, write.Spec
	reading.Description += whose
	writing.Description += whose
	return []transcript.ToolSpec{
		pageOpen.Spec, pageRead.Spec, pageAct.Spec, pageTabs.Spec, pageScreenshot.Spec, pageLog.Spec, pageHandover.Spec, webSearch.Spec, reading, writing,
	}
}

// Read runs the read tool on files that are at rest.
func Read(files *Files, arguments string) (transcript.Report, error) {
	return read.Local(files, arguments)
}
