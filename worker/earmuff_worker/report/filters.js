// The totals by action, label, harm and album. Each is a button that filters the records.

const LABELS = ["explicit", "offensive", "not_explicit", "not_offensive", "unknown"];
const ALBUM_LABELS = ["explicit", "unknown", "not_explicit"];
// A policy's own actions come between the two.
const FIRST_ACTIONS = ["support", "remove", "review"];
const LAST_ACTIONS = ["unjudged", "allow"];

function filterButton(filter, value, className, ...children) {
  const button = element("button", className, ...children);
  Object.assign(button.dataset, { filter, value });
  button.setAttribute("aria-pressed", currentView()[filter] === value);
  return button;
}

const total = (filter, value, tone, count, caption = spaced(value)) =>
  filterButton(filter, value, tone, element("b", "", number(count)), caption);

function countsOf(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

function showActions(entries) {
  const counts = countsOf(entries.map((entry) => entry.result.action).filter(Boolean));
  const own = [...counts.keys()].filter((action) => !LAST_ACTIONS.includes(action)).sort();
  const actions = [...new Set([...FIRST_ACTIONS, ...own, ...LAST_ACTIONS])].filter((action) => counts.has(action));
  byId("actions").hidden = !actions.length;
  for (const action of actions) byId("actions").append(total("action", action, actionTone(action), counts.get(action)));
}

function showChanges(entries) {
  const counts = [...countsOf(entries.map(changeOf).filter(Boolean))].sort((a, b) => b[1] - a[1]);
  byId("changes").hidden = !counts.length;
  // Totals of only the records that change would be taken for the file's.
  byId("actions").hidden ||= counts.length > 0;
  for (const [change, count] of counts) byId("changes").append(total("change", change, "attention", count));
}

function showLabels(entries) {
  const captions = { disagrees: "with a disputed flag", review: "in doubt" };
  for (const label of ["disagrees", "review", ...LABELS]) {
    const count = entries.filter((entry) => hasLabel(entry, label)).length;
    if (count) byId("totals").append(total("label", label, label, count, captions[label]));
  }
}

function showHarms(entries) {
  const counts = [...countsOf(entries.flatMap((entry) => entry.harms))].sort((a, b) => b[1] - a[1]);
  byId("harm-section").hidden = !counts.length;
  for (const [harm, count] of counts) {
    const bar = element("span", "bar");
    bar.style.width = `${(35 * count) / counts[0][1]}%`;
    const parts = [element("span", "", spaced(harm)), bar, element("b", "", number(count))];
    byId("harms").append(filterButton("harm", harm, "choice", ...parts));
  }
}

function albumButton({ key, name, artist, label, tracks, explicit, unscored }) {
  const tally = `${number(explicit)} of ${number(tracks)} explicit`;
  const missing = unscored.map((track) => element("small", "", "not scored: ", isolated(track)));
  const caption = element("span", "", isolated(name), element("small", "", ...dotted([artist, tally])), ...missing);
  return filterButton("album", key, "choice", caption, badge(label));
}

function showAlbumTotals(albums, unplacedRows) {
  const counts = countsOf(albums.map((album) => album.label));
  byId("album-section").hidden = !albums.length;
  byId("album-heading").textContent = `Albums: ${number(counts.get("explicit") ?? 0)} of ${number(albums.length)} explicit`;
  for (const label of ALBUM_LABELS.filter((each) => counts.has(each))) {
    byId("album-labels").append(filterButton("albums", label, label, `${number(counts.get(label))} ${spaced(label)}`));
  }
  byId("unplaced").hidden = !unplacedRows;
  byId("unplaced").textContent = `${counted(unplacedRows, "unreadable row")} may belong to any of these.`;
}

function showAlbums(albums, view) {
  const chosen = albums.filter((album) => !view.albums || album.label === view.albums);
  const upToTheChosen = chosen.findIndex((album) => album.key === view.album) + 1;
  showPaged(byId("albums"), chosen, albumButton, Math.max(PAGE, upToTheChosen));
}
