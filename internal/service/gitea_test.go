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

// TestOnGitea runs every scenario against one real server, since starting one takes seconds.
func TestOnGitea(t *testing.T) {
	gitea := forgetest.StartGitea(t)
	for _, scenario := range []func(*scene){
		onePullFollowsUpstream, defaultBranchMoves, conflictMakesDraft, newLicenceMakesDraft, proposalsWaitForTheirRecord, inheritedConflictStaysRed, deferralRunsOut,
		withdrawnOpensAgain, removedUpstreamIsWithdrawn, recoversAfterPush, rewrittenUpstream, unsafePathIsNotPushed,
		brokenUpstreamHidesNoOther, releaseOnASideBranch,
		addedCommitSurvives, amendedCommitSurvives, undoingSurvivesAnEarlierSquash,
		pushLosesRace, declinedStaysClosed, mergedMeanwhileIsNotRepeated,
		everyPullIsGated, forkIsNotTheSyncBranch, oneCommitTwoBases,
		privateUpstreamStaysPrivate, configIsNotTrusted,
		sharedUpstreamAndShards, hangDelaysNoOther, webhooksAndDraining,
	} {
		name := path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name())[1:]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newScene(t, gitea))
		})
	}
}
