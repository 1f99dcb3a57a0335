// Strings become text nodes here, and nothing else builds the document: users' text is never markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

const byId = (id) => document.getElementById(id);
const dataIn = (block) => JSON.parse(block.textContent);
const number = (count) => count.toLocaleString("en");
const spaced = (name) => name.replaceAll("_", " ");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const badge = (tone, text = spaced(tone)) => element("span", `badge ${tone}`, text);

// A right-to-left name would otherwise reorder the words and numbers beside it.
const isolated = (content) => element("bdi", "", content);
const dotted = (parts) => parts.filter(Boolean).flatMap((part, index) => [index && " · ", isolated(part)]);

// A policy may name its actions anything, so a name is not used as a class.
const ACTION_TONES = new Map([["allow", "passed"], ["remove", "flagged"], ["support", "care"], ["unjudged", "unknown"]]);
const actionTone = (action) => ACTION_TONES.get(action) ?? "attention";

// Only the pages asked for are in the document, which keeps a large catalogue quick.
const PAGE = 50;

function showPaged(container, items, render, shown = PAGE, onMore = () => {}) {
  function showFrom(start, end) {
    const nodes = items.slice(start, end).map(render);
    for (const node of nodes) container.append(node);
    if (end >= items.length) return nodes;
    const more = element("button", "more", `Show more (${number(items.length - end)} left)`);
    more.onclick = () => {
      more.remove();
      showFrom(end, end + PAGE)[0].focus();
      onMore(end + PAGE);
    };
    container.append(more);
    return nodes;
  }
  container.replaceChildren();
  showFrom(0, shown);
}
