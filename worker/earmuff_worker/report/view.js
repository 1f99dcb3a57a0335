// What the reader has chosen to see. It lives in the address, so that Back, a reload and a bookmark keep it.

const FILTERS = ["search", "action", "label", "harm", "state", "change", "albums", "album"];

function currentView() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries(FILTERS.map((name) => [name, chosen.get(name) ?? ""]));
  return { ...view, shown: Math.max(PAGE, Number(chosen.get("shown")) || 0) };
}

// `step` makes it something that Back undoes.
function keepView(view, { step }) {
  const chosen = Object.entries(view).filter(([name, value]) => (name === "shown" ? value > PAGE : value));
  history[step ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(chosen)}`);
}

const hasLabel = ({ result }, label) => result.label === label || result[label] === true;

const changeOf = ({ before, result }) => before && `${before.action} → ${result.action}`;

function inView(entry, view) {
  return (!view.action || entry.result.action === view.action)
    && (!view.label || hasLabel(entry, view.label))
    && (!view.harm || entry.harms.includes(view.harm))
    && (!view.state || stateOf(entry) === view.state)
    && (!view.change || changeOf(entry) === view.change)
    && (!view.albums || entry.album?.label === view.albums)
    && (!view.album || entry.album?.key === view.album);
}
