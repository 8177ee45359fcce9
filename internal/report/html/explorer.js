// The filters and the table.

const PAGE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const everyFile = data.files.sort((a, b) => a.status - b.status);
const root = commonFolder(everyFile);
const view = { folder: root, status: null, files: [], shown: 0 };

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

// On a phone the table has no head, and each cell shows its label.
function labelled(label, ...children) {
  const cell = element("td", "", ...children.filter(Boolean));
  cell.dataset.label = label;
  return cell;
}

const dot = (status) => element("span", `dot ${STATUSES[status]}`);

function diffElement(diff) {
  const signs = { "+": "added", "-": "removed", "@": "range" };
  const node = element("div", "diff", element("h3", "", diff.title));
  if (diff.note) node.append(element("p", "note", diff.note));
  if (diff.text) node.append(element("pre", "", ...diff.text.split("\n").map((line) => element("span", signs[line[0]] ?? "", line + "\n"))));
  if (diff.cutLines) node.append(element("p", "note", `Cut: ${number(diff.cutLines)} more lines. driftgate diff shows them all.`));
  return node;
}

function detailRow(file) {
  const cell = element("td", "");
  cell.colSpan = 4;
  if (file.message) cell.append(element("p", "", file.message));
  for (const step of file.steps ?? []) cell.append(element("p", "step", step.Purpose, ": ", element("code", "", step.Command)));
  cell.append(...(file.diffs ?? []).map(diffElement));
  if (file.cut) cell.append(element("p", "note", "Cut: the page had no room for this diff. driftgate diff shows it."));
  return element("tr", "detail", cell);
}

function fileRow(file) {
  const nameAt = file.path.lastIndexOf("/") + 1;
  const name = [element("span", "folder", file.path.slice(0, nameAt)), file.path.slice(nameAt)];
  let detail = null;
  const toggle = () => {
    if (detail) detail.hidden = !detail.hidden;
    else row.after((detail = detailRow(file)));
    path.setAttribute("aria-expanded", !detail.hidden);
  };
  const opens = file.message || file.steps || file.diffs || file.cut;
  const path = opens ? button("path", toggle, ...name) : element("span", "path", ...name);
  if (opens) path.setAttribute("aria-expanded", false);
  const row = element("tr", "file",
    element("td", "", path),
    labelled("Status", dot(file.status), file.held ? "needs a look" : file.finding ?? STATUS_NAMES[file.status]),
    labelled("Recorded as", file.kind, file.until && ` until ${file.until}`),
    labelled("Reason", file.reason));
  return row;
}

function showMore() {
  byId("rows").append(...view.files.slice(view.shown, (view.shown += PAGE)).map(fileRow));
  const left = view.files.length - view.shown;
  byId("more").hidden = left <= 0;
  byId("more").textContent = `Show ${Math.min(PAGE, left)} more of ${number(left)}`;
}

function enter(folder) {
  view.folder = folder;
  update();
}

function drawCrumbs(folder) {
  const crumbs = [button("", () => enter(root), root || "./")];
  for (let end = folder.indexOf("/", root.length), start = root.length; end >= 0; start = end + 1, end = folder.indexOf("/", start)) {
    const prefix = folder.slice(0, end + 1);
    crumbs.push(button("", () => enter(prefix), prefix.slice(start)));
  }
  byId("crumbs").replaceChildren(...crumbs);
}

function redrawTree() {
  // Passing through folders that hold a single folder spares a click for each.
  const folder = view.files.length ? commonFolder(view.files) : view.folder;
  drawCrumbs(folder);
  drawTree(byId("tree"), view.files, folder, enter);
}

function update() {
  const search = byId("search").value.trim().toLowerCase();
  const kind = byId("kind").value;
  const upstream = byId("upstream").value;
  const matching = everyFile.filter((file) =>
    file.path.startsWith(view.folder) && file.path.toLowerCase().includes(search) &&
    (!kind || file.kind === kind || file.finding === kind) && (!upstream || data.upstreams[file.upstream] === upstream));
  countByStatus(matching).forEach((count, status) => {
    const chip = byId("statuses").children[status];
    chip.querySelector("b").textContent = number(count);
    chip.setAttribute("aria-pressed", view.status === status);
  });
  view.files = matching.filter((file) => view.status === null || file.status === view.status);
  view.shown = 0;
  byId("count").textContent = `${number(view.files.length)} of ${number(everyFile.length)} files`;
  byId("rows").replaceChildren();
  showMore();
  redrawTree();
}

// The link itself scrolls to the files.
function showOnly(upstream) {
  view.folder = root;
  byId("upstream").value = data.upstreams[upstream];
  byId("upstream").dispatchEvent(new Event("input"));
}

// Held here, because a query that nothing refers to may be collected with its listener.
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function start() {
  byId("statuses").append(...STATUS_NAMES.map((name, status) => button("chip", () => {
    view.status = view.status === status ? null : status;
    update();
  }, dot(status), element("b", ""), name)));
  const kinds = new Set(everyFile.flatMap((file) => [file.kind, file.finding ?? file.kind]));
  byId("kind").append(...[...kinds].sort().map((kind) => new Option(kind)));
  byId("upstream").append(...data.upstreams.map((name) => new Option(name, name)));
  byId("upstream").hidden = data.upstreams.length < 2;
  byId("cut").hidden = data.cutFiles === 0;
  byId("cut").textContent = `Cut: the diffs of ${number(data.cutFiles)} files are left out, to keep the page small. driftgate diff shows them.`;
  for (const id of ["search", "kind", "upstream"]) byId(id).oninput = update;
  document.querySelectorAll("[data-upstream]").forEach((link) => (link.onclick = () => showOnly(link.dataset.upstream)));
  byId("more").onclick = showMore;
  addEventListener("resize", redrawTree);
  darkScheme.addEventListener("change", redrawTree);
  update();
}

start();
