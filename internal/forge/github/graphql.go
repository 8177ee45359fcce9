package github

import (
	"context"
	"errors"
	"net/http"

	"github.com/driftgate/driftgate/internal/forge/transport"
)

// graphQLData has room for the answer to each query that driftgate makes.
type graphQLData struct {
	Viewer struct {
		Login      string `json:"login"`
		DatabaseID int64  `json:"databaseId"`
	} `json:"viewer"`
	Change struct {
		PullRequest struct {
			IsDraft bool `json:"isDraft"`
		} `json:"pullRequest"`
	} `json:"change"`
}

// graphQL runs a query or a mutation that is safe to repeat.
func (g *driver) graphQL(ctx context.Context, query string, variables map[string]string) (graphQLData, error) {
	request, err := g.api.NewRequest(transport.Repeatable(ctx), http.MethodPost, g.endpoints.graphQL, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}{query, variables})
	if err != nil {
		return graphQLData{}, err
	}
	var answer struct {
		Data   *graphQLData `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	if _, err := g.api.Do(request, &answer); err != nil {
		return graphQLData{}, err
	}
	// GraphQL reports a failure with the status 200.
	if len(answer.Errors) > 0 {
		return graphQLData{}, errors.New("GraphQL: " + answer.Errors[0].Message)
	}
	if answer.Data == nil {
		return graphQLData{}, errors.New("GraphQL: the answer has no data")
	}
	return *answer.Data, nil
}

// setDraft does what the REST API cannot, and returns whether it is a draft now.
func (g *driver) setDraft(ctx context.Context, nodeID string, draft bool) (bool, error) {
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	data, err := g.graphQL(ctx,
		"mutation($id: ID!) { change: "+mutation+"(input: {pullRequestId: $id}) { pullRequest { isDraft } } }",
		map[string]string{"id": nodeID})
	return data.Change.PullRequest.IsDraft, err
}
