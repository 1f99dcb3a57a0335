// Working through the cards without a mouse.

const CHOICE_KEYS = new Map([["y", "confirm"], ["f", "flag"], ["n", "clear"], ["u", "undo"]]);

const shownCards = () => [...byId("records").querySelectorAll("article")];

function focusCard(index) {
  if (index >= shownCards().length && index < listed.length) showUpTo(index);
  const article = shownCards()[index];
  article?.focus({ preventScroll: true });
  article?.scrollIntoView({ block: "nearest" });
}

function focusNext(article) {
  const index = article ? shownCards().indexOf(article) + 1 : listed.findIndex((entry) => !isDecided(entry));
  if (index === shownCards().length) byId("records").querySelector(".more")?.click();
  focusCard(Math.max(0, index));
}

function decideByKey(article, key, code) {
  // By its place too, since a French keyboard has its digits under Shift.
  const harm = harmsOffered(entryOfCard.get(article))[Number(/^Digit(\d)$/.exec(code)?.[1] ?? key) - 1];
  if (key === "c") article.querySelector(".note").focus();
  else if (harm) choose(article, "harm", harm);
  else if (!CHOICE_KEYS.has(key)) return false;
  else if (choose(article, CHOICE_KEYS.get(key))) focusNext(article);
  else article.focus({ preventScroll: true });
  return true;
}

// Gives true for a key that it has used.
function onKey({ target, key, code, repeat }) {
  const article = target.closest?.("article");
  if (target.matches?.("input")) {
    if (key !== "Enter" && !(key === "Escape" && article)) return false;
    if (article) article.focus();
    else focusCard(0);
  } else if (key === "/") byId("search").focus();
  else if (key.toLowerCase() === "j") focusNext(article);
  else if (key.toLowerCase() === "k" && article) focusCard(shownCards().indexOf(article) - 1);
  // A key held down would decide cards that nobody has read.
  else return entryOfCard.has(article) && !repeat && decideByKey(article, key.toLowerCase(), code);
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && onKey(event)) event.preventDefault();
});
