// A card's controls for deciding, and the totals of what has been decided.

const STATES = { open: "to decide", confirmed: "confirmed", corrected: "corrected" };
const entryOfCard = new WeakMap();

// Each gives true if the card is then done with.
const CHOICES = {
  confirm(entry) {
    if (standing(entry).flagged === null) return false;
    decide(entry, standing(entry));
    return true;
  },
  flag: (entry) => chooseLabel(entry, true),
  clear(entry) {
    chooseLabel(entry, false);
    return true;
  },
  harm: toggleHarm,
  undo: (entry) => decide(entry, { flagged: null, harms: [] }),
};

function choiceButton(choice, key, caption, harm = "") {
  const button = element("button", "", element("kbd", "", key), caption);
  Object.assign(button.dataset, { choice, harm });
  return button;
}

function withControls(article, entry) {
  if (!entry.key) return article;
  const note = Object.assign(element("input", "note"), { placeholder: "Note", dir: "auto", maxLength: 2000 });
  note.setAttribute("aria-label", "Note");
  note.oninput = () => {
    decide(entry, { note: note.value });
    showDecisions();
  };
  article.append(element(
    "div", "decision",
    choiceButton("confirm", "y", "confirm"),
    choiceButton("undo", "u", "undo"),
    choiceButton("flag", "f", spaced(labelName(entry, true))),
    choiceButton("clear", "n", spaced(labelName(entry, false))),
    ...harmsOffered(entry).map((harm, index) => choiceButton("harm", String(index + 1), spaced(harm), harm)),
    note,
  ));
  entryOfCard.set(article, entry);
  showDecision(article);
  return article;
}

function showDecision(article) {
  const entry = entryOfCard.get(article);
  const { flagged, harms } = standing(entry);
  article.dataset.state = stateOf(entry);
  for (const button of article.querySelectorAll("[data-choice]")) {
    const { choice, harm } = button.dataset;
    const pressed = { flag: flagged === true, clear: flagged === false, harm: harms.includes(harm) }[choice];
    if (pressed !== undefined) button.setAttribute("aria-pressed", pressed);
    button.hidden = choice === (isDecided(entry) ? "confirm" : "undo");
    button.disabled = choice === "confirm" && flagged === null;
  }
  const note = article.querySelector(".note");
  if (note.value !== decisionOf(entry).note) note.value = decisionOf(entry).note;
}

function choose(article, choice, harm) {
  const isDone = CHOICES[choice](entryOfCard.get(article), harm);
  showDecisions();
  return isDone;
}

function showDecisions() {
  const worked = [...decisions.keys()].flatMap((key) => entriesByKey.get(key) ?? []);
  const counts = countsOf(worked.map(stateOf));
  counts.set("open", entries.length - worked.filter(isDecided).length);
  for (const button of byId("states").children) button.firstChild.textContent = number(counts.get(button.dataset.value) ?? 0);
  byId("export").disabled = !worked.some((entry) => isDecided(entry) || decisionOf(entry).note);
  byId("unkept").hidden = !unkept.size;
  for (const article of document.querySelectorAll("article[data-state]")) showDecision(article);
}

function startReview() {
  loadDecisions();
  byId("states").append(...Object.entries(STATES).map(([state, caption]) => total("state", state, state, 0, caption)));
  byId("review").hidden = false;
  byId("export").onclick = () => {
    exportDecisions(entries);
    showDecisions();
  };
  byId("records").addEventListener("click", ({ target }) => {
    const button = target.closest("[data-choice]");
    if (!button) return;
    choose(button.closest("article"), button.dataset.choice, button.dataset.harm);
    if (button.hidden) button.closest("article").focus();
  });
  addEventListener("storage", ({ key, newValue }) => {
    takeStored(key, newValue);
    showDecisions();
  });
  addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
  showDecisions();
}
