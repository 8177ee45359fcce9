// Package cause says why a plan does what it does with a path. A plan holds causes as
// values, and code tells them apart by type. wording.go is the one table that puts them into words.
//
// To add a cause, declare it here and give it a case there.
package cause

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Cause is a [Plain], or one of the structs of this package.
type Cause interface{ isCause() }

// Plain is a cause without arguments.
type Plain int

// What a sync, a refresh or a pick has done.
const (
	Unchanged Plain = iota + 1
	EqualsUpstream
	GoneFromBoth
	NotHeld
	ContainsChange
	MirrorAgain
	MirrorOfPatches
	WithOurChanges
	TransformsChanged
	PatchesChanged
	ChoseOurs
	ChoseTheirs
	ChoseTheirsWithPatches
	PickedAlready
	PickSwallowed
	PickResolvedByHand
	Generated
	OutputProved
	OutputIDRenewed
	LeftOut
	NoLongerAwaited
	MapsAdded
	MapsFollowed
)

// What it leaves to a person.
const (
	Frozen Plain = iota + 100
	Submodule
	LFSPointer
	DanglingLink
	NeedsFormatter
	NeedsGenerator
	OldMarkers
	CommittedMarkers
	Unmerged
	UnrecordedEdits
	LooksOmitted
	RenamedWithBadPatches
	PatchesMustMove
	NotCarried
	RenameNotFollowed
	HasOtherEdits
	AddedByEarlierCommit
)

// What a record has done, passes over or refuses.
const (
	Forgotten Plain = iota + 200
	RecordedWithPatches
	SameReason
	ForgetInScope
	OutsideScope
	UnmergedInBulk
	GiveUpInBulk
	ChangeInBulk
	NoEditInBulk
	PatchesInBulk
	OutputInBulk
	OutputHasNoSide
	DeferredWithEdit
	NoStagedResolution
	NoDivergence
	HasMarkers
	CopyUnchanged
	OutputUnchanged
	OutputNeedsReason
	NothingToDefer
	DeferralNeedsEnd
	SpaceHasMeaning
	PatchesDisagree
	LostPatch
	LostPartOfPatch
	ReplacedPatch
	LostTransform
	ModeInBulk
	HiddenByTransform
	StoppedTransform
	FormerFile
	FormerCopy
	LostUpstreamChange
	MayHaveLostUpstreamChange
)

// What a new pin does to a row.
const (
	OmittedAndGone Plain = iota + 300
	EditNotRecorded
	DeletionNotRecorded
	NoLongerMirror
)

type (
	// PassedOver is a cause for which a bulk record leaves a path red.
	PassedOver struct{ Cause }
	// Overruled is a cause that a person has settled, so that its advice no longer holds.
	Overruled struct{ Cause }
)

// Causes of a merge.
type (
	// Conflicts is a merge that has left markers or proposals.
	Conflicts struct {
		Marked, Proposals int
		Doubt             threeway.Doubt
		IsUpstreams       bool // The proposals make our copy upstream's file.
	}
	// Refused is a merge that has no result.
	Refused struct {
		threeway.Refusal
		Keeps string
	}
	// Unreadable is a version that is gone or too large.
	Unreadable struct{ Err error }
	// Overwritten is a copy that has lost its divergence or its kept text. With RowPath, record can give that up; otherwise only a sync can.
	Overwritten struct {
		Kind           baseline.Kind
		Keeps, RowPath string
	}
	// FormatterDrops is a formatter that was not used, since it loses a Word, a Line or else the end of the file.
	FormatterDrops struct{ Word, Line string }
	// Unbalanced is a write that would lose or miss something.
	Unbalanced struct {
		balance.Finding
		InProposal bool // Our file has not got the rest of the change either.
	}
	// Obstructed is a new file whose place is taken.
	Obstructed struct{ By string }
	// FilledSubmodule is a submodule of upstream's that is now at Commit, and whose files we hold.
	// If their folder has an Upstream of its own, that is At a commit, which IsThere or past it.
	FilledSubmodule struct {
		Commit, At object.ID
		Upstream   string
		IsThere    bool
	}
	// ModeChanged is a change of nothing but the mode.
	ModeChanged struct{ From, To object.Mode }
	// Deferred is a change that waits.
	Deferred struct{ Until string }
	// Needed is a file that our copies come to need, and that the scope leaves out.
	Needed struct {
		needs.Need
		IsUnmapped bool // No map has a place for it.
		IsForPick  bool // A picked commit needs it.
	}
	// OnOldBranch is a file with a change that only the old release's branch has.
	OnOldBranch struct {
		IsKept bool // The new release is merged into our copy, which still has that change.
	}
	// Held is a row that waits for a person.
	Held struct {
		baseline.Hold
		Path string
	}
)

// Causes that name upstream's commits.
type (
	// WithoutDeclined is a merge that leaves commits out.
	WithoutDeclined struct{ Commits []object.ID }
	// HasDeclined is a copy that has declined commits all the same.
	HasDeclined struct{ Commits []object.ID }
	// HoldsDeclined is a copy that has got a declined commit in another way than by a person's choice.
	HoldsDeclined struct{ Commit object.ID }
	// RevertedUnreleased is a pick that upstream has reverted, although no release has that yet.
	RevertedUnreleased struct{ Pick, Revert object.ID }
	// BringsDeclined is a write that would bring a declined commit, or a part of it. Line is one that it adds, or "".
	BringsDeclined struct {
		Commit object.ID
		Line   string
	}
	// LacksPick is a reason that calls a commit picked, which it is not.
	LacksPick struct {
		Commit    string
		IsUnknown bool
	}
	// BuildsOnDeclined is a declined commit that cannot be left out cleanly.
	BuildsOnDeclined struct {
		Commit   object.ID
		IsMarked bool
	}
	// PickUndone is a picked commit that upstream has reverted, and that no merge can take out.
	PickUndone struct{ Commit object.ID }
	// TakenAndUndone is a commit that upstream has reverted, and whose change may be a patch of our own.
	TakenAndUndone struct {
		Commit      object.ID
		InPatchFile bool
	}
	// NoLongerPicked is a picked commit that an edit has taken out.
	NoLongerPicked struct{ Commit object.ID }
)

// Causes of renames.
type (
	// MovedOutOfMaps is an original that has left the maps. A map From and To would follow it.
	MovedOutOfMaps struct {
		Source, From, To string
		Was              string // What has become From.
		IsWhole          bool   // From is new, and the content shows the move and not just the name.
	}
	// MovedOntoOmitted is an original that has replaced one which we omit.
	MovedOntoOmitted struct{ Source, Omitted string }
	// OmissionMoved is an omitted file that left the maps beside a copy.
	OmissionMoved struct{ Source string }
	// RenamedIntoOtherMap is the original of a file with a map of its own, Held, that another map takes now.
	RenamedIntoOtherMap struct{ Held, Source, Exclude string }
	// HalfDeferred is a rename of which only one name is deferred, and not Path.
	HalfDeferred struct{ Path string }
	// RenamedByBoth is a file that each side has given another name.
	RenamedByBoth struct{ Old, Ours, Theirs string }
	// RenamedByUs is a copy that we seem to hold under another name than the maps give it.
	RenamedByUs struct {
		Old, New, Source string
		Exclude          string // Takes it out of its present map; "" if that has no other file.
		Upstream, Pin    string // For the command that renews the rows.
		FirstBaseline    string // Set while the baseline is being adopted.
		IsOrphan         bool   // Upstream has deleted the original.
	}
	// RenamedByUpstream is a copy that is recorded while its original seems to have a new name.
	RenamedByUpstream struct {
		Source     string
		IsRecorded bool
	}
)

// Causes of patch files and generators.
type (
	// PatchConflicts is a patch file that conflicts with upstream's change.
	PatchConflicts struct {
		Patch       string
		CopyTakesIt bool
	}
	// PatchNotRewritten is a copy that no patch can be made to give.
	PatchNotRewritten struct {
		Err      error
		InRecord bool
	}
	// PatchRewritten is what becomes of a patch file, or of the series that lists it.
	PatchRewritten struct {
		IsSeries, IsDeleted bool
		FromCopy            bool // A person's choice is behind it, and not upstream's change.
		FilesTaken          int  // By upstream.
	}
	// GeneratorWaits is a generator that was not run. Path or Commit is set where the obstacle has one.
	GeneratorWaits struct {
		Obstacle
		Path, Commit string
	}
	// InputMoved is an input that upstream has moved out of its generator's globs.
	InputMoved struct{ From, To string }
	// MovedIntoOutput is code that we had deleted from a copy, and that a generator would bring back.
	MovedIntoOutput struct{ From, Output, Line string }
	// GeneratorFailed is a generator that gave no output.
	GeneratorFailed struct{ Err error }
)

// Obstacle is why a generator must not run.
type Obstacle int

// The obstacles.
const (
	OutputFrozen Obstacle = iota + 1
	OutputDeferred
	OutputEdited
	OutputHasPatch
	OutputBehindPin
	InputWaits
	InputPassedOver
	InputsHaveDeclined
	InputsLackPick
	PickMovesInput
)

// Causes of a record or a new pin.
type (
	// Recorded is a row that gets a kind.
	Recorded struct {
		Kind          baseline.Kind
		StillDeferred bool
	}
	// ReplacesReasons shows the reasons that a new row no longer has.
	ReplacesReasons struct{ Lost baseline.Reasons }
	// DivergenceGone is a copy that equals upstream's file, and whose row says otherwise.
	DivergenceGone struct {
		Kind     baseline.Kind
		InRecord bool
	}
	// NeedsReason is a row that would be red without one.
	NeedsReason struct{ Kind baseline.Kind }
	// FalsePremise is a row that would not be true.
	FalsePremise struct {
		Kind       baseline.Kind
		Keeps      string
		IsOldKind  bool // Nobody asked for that kind: the row had it.
		OnlyByText bool // The kind holds, and the kept text is gone.
	}
	// PremiseUnchecked is a premise about a file that is too large.
	PremiseUnchecked struct{ Err error }
	// DeferralDropped is a deferral that a new pin has made pointless.
	DeferralDropped struct{ Reasons baseline.Reasons }
	// KindChanged is a row of another kind against its new base.
	KindChanged struct{ From, To baseline.Kind }
)

func (BringsDeclined) isCause()      {}
func (BuildsOnDeclined) isCause()    {}
func (Conflicts) isCause()           {}
func (DeferralDropped) isCause()     {}
func (Deferred) isCause()            {}
func (DivergenceGone) isCause()      {}
func (FalsePremise) isCause()        {}
func (FilledSubmodule) isCause()     {}
func (FormatterDrops) isCause()      {}
func (GeneratorFailed) isCause()     {}
func (GeneratorWaits) isCause()      {}
func (HalfDeferred) isCause()        {}
func (HasDeclined) isCause()         {}
func (Held) isCause()                {}
func (RevertedUnreleased) isCause()  {}
func (HoldsDeclined) isCause()       {}
func (InputMoved) isCause()          {}
func (KindChanged) isCause()         {}
func (LacksPick) isCause()           {}
func (MovedIntoOutput) isCause()     {}
func (ModeChanged) isCause()         {}
func (MovedOntoOmitted) isCause()    {}
func (MovedOutOfMaps) isCause()      {}
func (Needed) isCause()              {}
func (NeedsReason) isCause()         {}
func (NoLongerPicked) isCause()      {}
func (Obstructed) isCause()          {}
func (OmissionMoved) isCause()       {}
func (OnOldBranch) isCause()         {}
func (Overwritten) isCause()         {}
func (PatchConflicts) isCause()      {}
func (PatchNotRewritten) isCause()   {}
func (PatchRewritten) isCause()      {}
func (PickUndone) isCause()          {}
func (Plain) isCause()               {}
func (PremiseUnchecked) isCause()    {}
func (Recorded) isCause()            {}
func (Refused) isCause()             {}
func (RenamedByBoth) isCause()       {}
func (RenamedByUpstream) isCause()   {}
func (RenamedByUs) isCause()         {}
func (RenamedIntoOtherMap) isCause() {}
func (ReplacesReasons) isCause()     {}
func (TakenAndUndone) isCause()      {}
func (Unbalanced) isCause()          {}
func (Unreadable) isCause()          {}
func (WithoutDeclined) isCause()     {}
