// The picture of the tree: a tile for each folder, and in it a square for each file.

const STATUSES = ["drifting", "warning", "diverged", "mirrored"];
const STATUS_NAMES = ["drifted", "with a warning", "allowed to differ", "same as upstream"];
const MOST_TILES = 20;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children); // Strings become text, never markup.
  return node;
}

const number = (n) => n.toLocaleString("en");

function countByStatus(files) {
  const counts = STATUSES.map(() => 0);
  for (const file of files) counts[file.status]++;
  return counts;
}

// The deepest folder that holds all the files, with its trailing slash.
function commonFolder(files) {
  let folder = files.length ? files[0].path.replace(/[^/]*$/, "") : "";
  for (const file of files) {
    while (!file.path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  }
  return folder;
}

// Files come worst first, so a folder that drifts keeps its own tile when there are too many.
function tilesOf(files, folder) {
  const byName = new Map();
  for (const file of files) {
    const name = file.path.slice(folder.length, Math.max(folder.length, file.path.indexOf("/", folder.length) + 1));
    if (!byName.has(name)) byName.set(name, { label: name || "files here", folder: name && folder + name, files: [] });
    byName.get(name).files.push(file);
  }
  const tiles = [...byName.values()].sort((a, b) => a.files[0].status - b.files[0].status || b.files.length - a.files.length);
  if (tiles.length > MOST_TILES) {
    const rest = tiles.splice(MOST_TILES - 1);
    tiles.push({ label: `${number(rest.length)} more folders`, files: rest.flatMap((tile) => tile.files).sort((a, b) => a.status - b.status) });
  }
  // Area grows more slowly than the count, so that a small folder stays legible.
  for (const tile of tiles) tile.weight = Math.max(tile.files.length, files.length / 25) ** 0.75;
  return tiles.sort((a, b) => b.weight - a.weight);
}

// Halves the weight along the box's longer side until each tile has a box. Labels need width, so that counts for less.
function layOut(tiles, box) {
  if (tiles.length === 1) return [{ ...tiles[0], ...box }];
  const total = tiles.reduce((sum, tile) => sum + tile.weight, 0);
  let split = 1;
  let first = tiles[0].weight;
  while (split < tiles.length - 1 && first + tiles[split].weight / 2 <= total / 2) first += tiles[split++].weight;
  const [start, size] = box.width > 1.8 * box.height ? ["left", "width"] : ["top", "height"];
  const share = Math.round((box[size] * first) / total);
  return [
    ...layOut(tiles.slice(0, split), { ...box, [size]: share }),
    ...layOut(tiles.slice(split), { ...box, [start]: box[start] + share, [size]: box[size] - share }),
  ];
}

function paintSquares(canvas, files) {
  const width = (canvas.width = Math.max(1, Math.floor(canvas.clientWidth * devicePixelRatio)));
  const height = (canvas.height = Math.max(1, Math.floor(canvas.clientHeight * devicePixelRatio)));
  let side = Math.round(28 * devicePixelRatio);
  while (side > 1 && Math.floor(width / side) * Math.floor(height / side) < files.length) side--;
  const columns = Math.floor(width / side);
  const inner = side - (side < 4 ? 0 : Math.ceil(side / 9));
  const theme = getComputedStyle(canvas);
  const colours = STATUSES.map((status) => theme.getPropertyValue(`--${status}`));
  const context = canvas.getContext("2d");
  files.forEach((file, i) => {
    context.fillStyle = colours[file.status];
    context.fillRect((i % columns) * side, Math.floor(i / columns) * side, inner, inner);
  });
}

function tileElement(tile, enter) {
  const counts = countByStatus(tile.files);
  const label = element("span", "label", element("b", "", tile.label), element("span", "size", number(tile.files.length)));
  if (counts[0] > 0) label.append(element("span", "badge", number(counts[0])));
  const node = element(tile.folder ? "button" : "div", counts[0] > 0 ? "tile hot" : "tile", label, element("canvas", ""));
  node.title = `${tile.label}: ` + STATUS_NAMES.flatMap((status, i) => (counts[i] ? `${number(counts[i])} ${status}` : [])).join(", ");
  if (tile.folder) node.onclick = () => enter(tile.folder);
  for (const edge of ["left", "top", "width", "height"]) node.style[edge] = `${tile[edge]}px`;
  return node;
}

function drawTree(container, files, folder, enter) {
  if (files.length === 0) return container.replaceChildren(element("p", "note", "No file matches the filters."));
  const tiles = layOut(tilesOf(files, folder), { left: 0, top: 0, width: container.clientWidth, height: container.clientHeight });
  container.replaceChildren(...tiles.map((tile) => tileElement(tile, enter)));
  container.querySelectorAll("canvas").forEach((canvas, i) => paintSquares(canvas, tiles[i].files));
}
