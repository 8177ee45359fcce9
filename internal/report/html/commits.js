// The list of upstream's commits, and its filter.

const STATE_NAMES = { open: "missing", partly: "partly there", unclear: "unclear", carried: "already there", declined: "declined" };
const STATES = Object.keys(STATE_NAMES);
const log = { state: null, commits: [], shown: 0 };

function commitRow(commit) {
  const upstream = data.upstreams.length > 1 ? data.upstreams[commit.upstream] : "";
  const details = [upstream, commit.date, commit.author].filter(Boolean).join(" · ");
  return element("tr", "commit",
    element("td", "", element("code", "", commit.id), " ", commit.subject, element("p", "", details)),
    labelled("In our copy", element("span", `dot ${commit.state}`), STATE_NAMES[commit.state]),
    labelled("Evidence", commit.evidence));
}

function showMoreCommits() {
  byId("commit-rows").append(...log.commits.slice(log.shown, (log.shown += PAGE)).map(commitRow));
  const left = log.commits.length - log.shown;
  byId("more-commits").hidden = left <= 0;
  byId("more-commits").textContent = `Show ${Math.min(PAGE, left)} more of ${number(left)}`;
}

function updateCommits() {
  const upstream = byId("upstream").value;
  const matching = data.commits.filter((commit) => !upstream || data.upstreams[commit.upstream] === upstream);
  STATES.forEach((state, i) => {
    const chip = byId("states").children[i];
    chip.querySelector("b").textContent = number(matching.filter((commit) => commit.state === state).length);
    chip.setAttribute("aria-pressed", log.state === state);
  });
  log.commits = matching.filter((commit) => log.state === null || commit.state === log.state);
  log.shown = 0;
  byId("commit-rows").replaceChildren();
  showMoreCommits();
}

function startCommits() {
  byId("commits").hidden = data.commits.length === 0;
  byId("states").append(...STATES.map((state) => button("state", () => {
    log.state = log.state === state ? null : state;
    updateCommits();
  }, element("span", `dot ${state}`), element("b", ""), STATE_NAMES[state])));
  byId("upstream").addEventListener("input", updateCommits);
  byId("more-commits").onclick = showMoreCommits;
  updateCommits();
}

startCommits();
