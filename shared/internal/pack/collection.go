package pack

import (
	"path"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Skills are mostly published several to a repository, so a source may hold more than one pack.

// skills lists the paths of the SKILL.md files. One that lies under another's folder is only a file of that pack.
func (s Source) skills() []string {
	var all []string
	for _, f := range s.files {
		if strings.EqualFold(path.Base(f.path), skillFile) {
			all = append(all, f.path)
		}
	}
	folderOf := func(skill string) string { return skill[:strings.LastIndex(skill, "/")+1] }
	slices.SortStableFunc(all, func(a, b string) int { return strings.Compare(folderOf(a), folderOf(b)) })
	var highest []string
	for _, skill := range all {
		if len(highest) == 0 || !strings.HasPrefix(skill, folderOf(highest[len(highest)-1])) {
			highest = append(highest, skill)
		}
	}
	return highest
}

// Folders lists the folders of a source's packs.
func (s Source) Folders() []string {
	folders := []string{}
	for _, skill := range s.skills() {
		folders = append(folders, path.Dir(skill))
	}
	return folders
}

// Only chooses one of several packs, by its folder or the end of that.
func (s Source) Only(folder string) Source {
	s.only = strings.Trim(strings.TrimSpace(strings.ReplaceAll(folder, `\`, "/")), "/")
	return s
}

func (s Source) chosenSkill() (string, error) {
	all := s.skills()
	if len(all) == 0 {
		return "", invalid("it has no %s", skillFile)
	}
	var chosen, folders []string
	for _, skill := range all {
		switch folder := path.Dir(skill); {
		case folder == s.only:
			return skill, nil
		case s.only == "" || strings.HasSuffix(folder, "/"+s.only):
			chosen, folders = append(chosen, skill), append(folders, folder)
		}
	}
	switch len(chosen) {
	case 0:
		return "", api.Errorf(api.NotFound, "it has no pack in a folder %.200q", s.only)
	case 1:
		return chosen[0], nil
	}
	return "", invalid("it holds several packs, so choose one of these folders: %q", transcript.Clip(strings.Join(folders, ", "), 600))
}

// rooted gives the chosen pack's files, by their paths from its folder.
func (s Source) rooted() (files []file, top string, _ error) {
	skill, err := s.chosenSkill()
	if err != nil {
		return nil, "", err
	}
	top, _ = path.Split(skill)
	for _, f := range s.files {
		if f.path == skill {
			f.path = top + skillFile
		}
		if rest, inside := strings.CutPrefix(f.path, top); inside {
			f.path = rest
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path+"/", b.path+"/") })
	for at := 1; at < len(files); at++ {
		if before := files[at-1].path; strings.HasPrefix(files[at].path+"/", before+"/") {
			return nil, "", invalid("it has two entries at %.200q", before)
		}
	}
	return files, top, nil
}
