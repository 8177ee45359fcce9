package service_test

import (
	"path"
	"reflect"
	"runtime"
	"testing"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type scenario func(*scene)

// onEveryForge lists the scenarios in which the forge has a part.
func onEveryForge() []scenario {
	return []scenario{
		onePullFollowsUpstream, defaultBranchMoves, conflictMakesDraft, newLicenceMakesDraft, proposalsWaitForTheirRecord, inheritedConflictStaysRed, deferralRunsOut,
		withdrawnOpensAgain, removedUpstreamIsWithdrawn, recoversAfterPush, rewrittenUpstream, unsafePathIsNotPushed,
		brokenUpstreamHidesNoOther, releaseOnASideBranch, releasesAreNamed, undoneFixMakesADraft,
		addedCommitSurvives, amendedCommitSurvives, undoingSurvivesAnEarlierSquash,
		pushLosesRace, declinedStaysClosed, mergedMeanwhileIsNotRepeated,
		everyPullIsGated, forkIsNotTheSyncBranch, oneCommitTwoBases, redStatusLeadsToItsReview,
		privateUpstreamStaysPrivate, configIsNotTrusted,
		sharedUpstreamAndShards, hangDelaysNoOther, webhooksAndDraining,
	}
}

func play(t *testing.T, host func(*testing.T) forgetest.Host, scenarios ...scenario) {
	for _, scenario := range scenarios {
		name := path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name())[1:]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newScene(t, host(t)))
		})
	}
}

// TestOnGitea shares one real server, since starting one takes seconds.
func TestOnGitea(t *testing.T) {
	gitea := forgetest.StartGitea(t).Host(t)
	play(t, func(*testing.T) forgetest.Host { return gitea }, onEveryForge()...)
}

func mockGitHub(t *testing.T) forgetest.Host { return forgetest.StartGitHub(t, forgetest.Rules{}) }
func mockGitLab(t *testing.T) forgetest.Host { return forgetest.StartGitLab(t, forgetest.Rules{}) }

func TestOnGitHub(t *testing.T) {
	play(t, mockGitHub, append(onEveryForge(),
		idleCycleIsFree, mergeQueueIsGated, entryAnswersToTheOneAhead, appRenewsItsToken, refusedDraftFailsItsStatus,
		queuesOfAllRepositoriesComeFirst, publicUpstreamNeedsNoToken, syncIsSigned)...)
}

func TestOnGitLab(t *testing.T) {
	play(t, mockGitLab, append(onEveryForge(),
		redBlocksInEveryKindOfPipeline, newPipelineGetsTheStatus, forksPipelineCannotBeBlocked, protectedBranchSaysWhatItNeeds,
		successStandsInForNoTests, successAfterAnErrorStandsInForNoTests, successWaitsForTheFirstPipeline, successWaitsForJobsFromElsewhere,
		statusStartsThePipelineOfItsOwnBranch, redIsWrittenDespiteNotFound, halfWrittenVerdictIsFinished, stuckSyncHoldsUpNoStatus)...)
}

// TestOnAnyForge has the scenarios in which it is all one which forge it is.
func TestOnAnyForge(t *testing.T) {
	play(t, mockGitHub,
		hangEndsAtTheTimeout, lagBehindAPushIsWaitedOut, refusedPushGivesTheReason, ourTroubleLeavesAStatus, cacheShedsTheOldest, cacheSparesWhatIsInUse,
		auditShowsTheFlawAndItsMend, laterAdvisoryMarksTheSync, conflictMendsNothing, failedAuditIsNotClean, holdersShareOneReading,
		archiveIsSynced, archiveAloneIsNotAudited, commandsMakeADraft, sharedPatchIsNotTakenAway,
		laterFreezeEndsASuccess, failedDraftIsNotGreen, unmarkedSyncIsNotGreen, longDescriptionKeepsItsTag, personsPullGetsNoNewLicence,
		unreadFileLeavesAStatus, olderSyncMendsNoLaterFlaw, rememberedAuditEnds, editDuringAnAuditSurvives,
		outageForgetsNothing, secretInAURLIsNeverShown)
}
