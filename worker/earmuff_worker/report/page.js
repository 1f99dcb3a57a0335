// Reads the page's data, and draws the view whenever it changes.

// Someone in crisis scores as harmless, so the action comes before the score.
function urgency({ result }) {
  const toActOn = Boolean(result.action) && !LAST_ACTIONS.includes(result.action);
  return 16 * (result.action === "support") + 8 * Boolean(result.disagrees) + 4 * result.review + 2 * toActOn
    + (result.score ?? 0);
}

// Gives each entry its album. Returns the albums by label, and within a label in the entries' order.
function rollUp(entries, { albums, albumOfRelease }) {
  const all = albums.map((album, index) => (
    { ...album, key: String(index + 1), tracks: album.unscored.length, explicit: 0, unknown: album.unscored.length }
  ));
  const tracks = entries.filter((entry) => entry.release !== null);
  for (const entry of tracks) {
    const album = (entry.album = all[albumOfRelease[entry.release]]);
    album.tracks += 1;
    album.explicit += entry.result.label === "explicit";
    album.unknown += entry.result.label === "unknown";
  }
  for (const album of all) album.label = ALBUM_LABELS.find((label) => album[label]) ?? "not_explicit";
  const byUrgency = [...new Set([...tracks.map((entry) => entry.album), ...all])];
  return byUrgency.sort((a, b) => ALBUM_LABELS.indexOf(a.label) - ALBUM_LABELS.indexOf(b.label));
}

const entries = [...document.querySelectorAll("script.entries")]
  .flatMap(dataIn)
  .map((entry) => [urgency(entry), entry])
  .sort((a, b) => b[0] - a[0])
  .map(([, entry]) => entry);
const albumData = dataIn(byId("album-data"));
const albums = rollUp(entries, albumData);
const entriesByKey = Map.groupBy(entries, (entry) => entry.key);
let listed = [];
let albumsListed = null;

function showView() {
  const view = currentView();
  const pattern = patternOf(view.search);
  listed = searched(entries.filter((entry) => inView(entry, view)), pattern);
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("count").textContent = `${number(listed.length)} of ${number(entries.length)}`;
  byId("clear").hidden = !FILTERS.some((name) => view[name]);
  // Drawing the list again would drop the focus from the album just chosen.
  if (albumsListed !== view.albums) showAlbums(albums, view);
  albumsListed = view.albums;
  for (const button of document.querySelectorAll("[data-filter]")) {
    button.setAttribute("aria-pressed", view[button.dataset.filter] === button.dataset.value);
  }
  const keepShown = (shown) => keepView({ ...view, shown }, { step: false });
  showPaged(byId("records"), listed, (entry) => withControls(card(entry, pattern), entry), view.shown, keepShown);
}

function changeView(changes, options) {
  keepView({ ...currentView(), ...changes, shown: PAGE }, options);
  showView();
}

function showUpTo(index) {
  keepView({ ...currentView(), shown: index + PAGE }, { step: false });
  showView();
}

function bringRecordsIntoView() {
  const { top } = byId("results").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) byId("results").scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const { filter, value } = target.closest("[data-filter]")?.dataset ?? {};
  if (!filter) return;
  const otherAlbums = filter === "albums" && { album: "" };
  changeView({ [filter]: currentView()[filter] === value ? "" : value, ...otherAlbums }, { step: true });
  bringRecordsIntoView();
});
// Back undoes a whole search, not one letter of it.
byId("search").oninput = ({ target }) => changeView({ search: target.value }, { step: !currentView().search });
byId("clear").onclick = () => {
  changeView(Object.fromEntries(FILTERS.map((name) => [name, ""])), { step: true });
  byId("search").focus();
};
byId("skip").onclick = () => byId("search").focus();
addEventListener("popstate", showView);

byId("model").textContent = entries.length ? `· model ${entries[0].result.model}` : "";
showActions(entries);
showChanges(entries);
showLabels(entries);
showHarms(entries);
showAlbumTotals(albums, albumData.unplaced);
byId("lists").hidden = byId("harm-section").hidden && byId("album-section").hidden;
if (entries[0]?.key) startReview();
showView();
prepareSearch(entries);
