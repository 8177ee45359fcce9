package model

// An action is one thing that upstream or the user does. It draws its details from w.random,
// and does nothing where it does not apply, so that any list of actions is a history.
type action struct {
	name   string
	weight int // How often it is drawn; 0 for those that only open or close a history, or belong to a shape.
	do     func(w *world)
}

// actions is all that can happen. A command joins with a line here, and a function that
// calls w.driftgate or w.advance with the consent that the user gives by it.
var actions = []action{
	{"start", 0, (*world).start},
	{"copy", 0, (*world).copyUpstream},
	{"settle", 2, (*world).settle},

	{"up-edit", 22, (*world).upstreamEdits},
	{"up-revert", 5, (*world).upstreamReverts},
	{"up-add", 2, (*world).upstreamAdds},
	{"up-delete", 2, (*world).upstreamDeletes},
	{"up-replace", 2, (*world).upstreamReplaces},
	{"up-rename", 4, (*world).upstreamRenames},
	{"up-move-out", 2, (*world).upstreamMovesOut},

	{"edit", 6, (*world).edit},
	{"patch", 10, (*world).patch},
	{"clash", 7, (*world).clash},
	{"reorder", 2, (*world).reorder},
	{"backport", 3, (*world).backport},
	{"delete", 2, (*world).deleteCopy},
	{"rename", 2, (*world).renameCopy},
	{"move-folder", 1, (*world).moveFolder},
	{"resolve", 3, (*world).resolve},
	{"expire", 2, func(w *world) { w.deferInBulk(); w.expireDeferrals() }},

	{"commit", 8, (*world).commit},
	{"stage", 1, func(w *world) { w.git("add", "-A") }},
	{"overwrite", 3, (*world).overwrite},
	{"checkout", 3, (*world).checkOutOld},
	{"revert", 2, (*world).revert},
	{"switch", 3, (*world).switchBranch},
	{"merge", 3, (*world).merge},

	{"init", 1, (*world).adopt},
	{"redo", 2, func(w *world) { w.driftgate(consent{}, "init", "--redo") }},
	{"sync", 9, func(w *world) { w.advance(consent{}, "sync") }},
	{"sync-commit", 7, func(w *world) { w.advance(consent{}, "sync", "--commit") }},
	{"refresh", 4, func(w *world) { w.advance(consent{}, "refresh") }},
	{"record", 3, func(w *world) { w.record(w.anyPath()) }},
	{"record-all", 5, (*world).recordInBulk},
	{"defer-all", 3, (*world).deferInBulk},
	{"accept", 3, (*world).acceptAdvisory},
	{"choose", 2, func(w *world) { w.choose(w.anyPath()) }},
	{"choose-folder", 3, (*world).chooseFolder},
	{"pick", 7, (*world).pickCommit},
	{"decline", 5, (*world).decline},
	{"infer", 2, func(w *world) { w.renameCopy(); w.driftgate(consent{}, "infer", "--write") }},

	{"assist", 4, (*world).switchAssistance},
	{"continue", 7, (*world).goOn},
	{"abort", 4, (*world).abort},
	{"try-abort", 3, (*world).tryAndAbort},

	{"archives", 0, (*world).useArchives},
	{"up-reroll", 0, (*world).upstreamRerolls},
	{"empty-cache", 0, (*world).emptyCache},

	{"renames", 0, (*world).useRenames},
	{"switch-renames", 0, (*world).switchRenames},

	{"export-series", 0, (*world).exportSeries},
	{"amend-patch", 0, (*world).amendPatch},
	{"defy-patch", 0, (*world).defyPatch},
	{"drop-patch", 0, (*world).dropPatch},
	{"checkout-patches", 0, (*world).checkOutOldPatch},
	{"up-take", 0, (*world).upstreamTakes},

	{"import", 0, (*world).importRecord},
	{"scan", 0, (*world).scanAndAdopt},

	{"maps", 0, (*world).useSecondMap},
	{"up-move-across", 0, (*world).upstreamMovesAcross},
	{"upstreams", 0, (*world).useSecondUpstream},
	{"sync-one", 0, (*world).syncOne},
	{"same-repository", 0, (*world).useSameRepository},

	{"transforms", 0, (*world).useTransforms},
	{"switch-transform", 0, (*world).switchTransform},

	{"generator", 0, func(w *world) { w.useTool(generator) }},
	{"edit-output", 0, (*world).editOutput},
	{"regenerate", 0, (*world).regenerate},
	{"choose-output", 0, func(w *world) { w.choose(outputFile) }},
	{"formatter", 0, func(w *world) { w.useTool(formatter) }},
	{"reformat", 0, (*world).reformat},
	{"break-tool", 0, (*world).breakTool},
}

// A shape is a way to set the copy up. It changes which actions a history is made of.
type shape struct {
	name      string
	before    []string       // These come before the copy is made.
	adoptedBy string         // In place of init.
	after     []string       // These come once it is adopted.
	weights   map[string]int // In place of those in the table.
}

var (
	archives = shape{name: "archives", before: []string{"archives"}, weights: map[string]int{"up-reroll": 5, "empty-cache": 10, "pick": 1, "decline": 1, "accept": 0}}
	renames  = shape{name: "renames", before: []string{"renames"}, weights: map[string]int{"switch-renames": 6, "up-add": 6}}
	imported = shape{name: "import", adoptedBy: "import", weights: map[string]int{"import": 3}}
	scanned  = shape{name: "scan", adoptedBy: "scan", weights: map[string]int{"scan": 2}}
	patches  = shape{name: "patches", after: []string{"patch", "patch", "export-series"},
		weights: map[string]int{"export-series": 8, "amend-patch": 8, "defy-patch": 10, "drop-patch": 5, "checkout-patches": 4, "up-take": 5}}

	twoMaps       = shape{name: "maps", before: []string{"maps"}, weights: map[string]int{"up-move-across": 12}}
	twoUpstreams  = shape{name: "upstreams", before: []string{"upstreams"}, weights: map[string]int{"sync-one": 14}}
	oneRepository = shape{name: "same-repository", before: []string{"same-repository"}, weights: map[string]int{"pick": 0, "decline": 0, "accept": 0}}
	// The oracle could not tell how a rule that infer writes spells a copy.
	transforming = shape{name: "transforms", before: []string{"transforms"}, weights: map[string]int{"switch-transform": 14, "infer": 0}}
	generating   = shape{name: "generator", before: []string{"generator"}, after: []string{"up-edit", "sync"},
		weights: map[string]int{"edit-output": 8, "regenerate": 8, "choose-output": 8, "break-tool": 10, "checkout": 8, "defer-all": 6, "decline": 8}}
	formatting = shape{name: "formatter", before: []string{"formatter"}, after: []string{"reformat", "reformat", "up-edit", "sync"},
		weights: map[string]int{"reformat": 6, "break-tool": 12}}

	allShapes = []shape{archives, patches, renames, imported, scanned, twoMaps, twoUpstreams, oneRepository, transforming, generating, formatting}
)

// setUps holds the shapes of a history, by its seed. One without any is a folder of a git repository, edited in place.
var setUps = [][]shape{
	nil, nil, nil, nil,
	{twoMaps, renames}, {twoUpstreams}, {transforming}, {generating}, {formatting}, {oneRepository},
	{archives}, {archives}, {archives, patches}, {archives, renames}, {patches},
	{patches}, {renames}, {renames, patches}, {imported}, {imported, patches},

	nil, nil, nil, {generating, oneRepository},
	{twoMaps, transforming}, {twoUpstreams, twoMaps}, {transforming, patches}, {generating, archives}, {formatting, twoMaps}, {oneRepository, transforming},
	{archives}, {archives}, {archives, patches}, {archives, renames}, {patches},
	{patches}, {renames}, {renames, patches}, {scanned}, {scanned, patches},
}
