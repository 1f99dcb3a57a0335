// What the reviewer has decided. A decision is { flagged, harms, note }, where `flagged` is null until a label is chosen.

// An item for each record, so that two tabs do not overwrite each other's work.
const STORED_AS = "earmuff decision ";
const NO_DECISION = { flagged: null, harms: [], note: "" };
const review = dataIn(byId("review-data"));
const decisions = new Map();
// Records whose decision the browser would not keep, and which no export holds yet.
const unkept = new Set();

function takeStored(name, json) {
  if (!name?.startsWith(STORED_AS)) return;
  const key = name.slice(STORED_AS.length);
  if (json) decisions.set(key, JSON.parse(json));
  else decisions.delete(key);
}

function loadDecisions() {
  try {
    for (const [name, json] of Object.entries(localStorage)) takeStored(name, json);
  } catch {
    // Storage is switched off. The first decision will say so.
  }
}

const decisionOf = (entry) => decisions.get(entry.key) ?? NO_DECISION;
const isDecided = (entry) => decisionOf(entry).flagged !== null;
const harmsOffered = (entry) => review.harms[entry.result.kind];
const offencesOf = (entry) => (entry.result.kind === "tweet" ? review.offences : []);

function suggestion(entry) {
  return { flagged: entry.result.flagged, harms: harmsOffered(entry).filter((harm) => entry.harms.includes(harm)) };
}

// What the card shows: the reviewer's word, or else earmuff's.
const standing = (entry) => (isDecided(entry) ? decisionOf(entry) : suggestion(entry));

function stateOf(entry) {
  if (!isDecided(entry)) return "open";
  const [ours, theirs] = [suggestion(entry), decisionOf(entry)];
  return ours.flagged === theirs.flagged && ours.harms.join() === theirs.harms.join() ? "confirmed" : "corrected";
}

function decide(entry, changes) {
  const decision = { ...decisionOf(entry), ...changes };
  const isEmpty = decision.flagged === null && !decision.note;
  decisions.set(entry.key, decision);
  try {
    if (isEmpty) localStorage.removeItem(STORED_AS + entry.key);
    else localStorage.setItem(STORED_AS + entry.key, JSON.stringify(decision));
    unkept.delete(entry.key);
  } catch {
    unkept.add(entry.key);
  }
}

// A harmless post holds no offence, though its writer may be in crisis.
function chooseLabel(entry, flagged) {
  const harms = standing(entry).harms.filter((harm) => flagged || !offencesOf(entry).includes(harm));
  decide(entry, { flagged, harms });
}

function toggleHarm(entry, harm) {
  const { flagged, harms } = standing(entry);
  const toggled = harmsOffered(entry).filter((each) => harms.includes(each) !== (each === harm));
  const addsOffence = toggled.includes(harm) && offencesOf(entry).includes(harm);
  decide(entry, { flagged: Boolean(flagged) || addsOffence, harms: toggled });
}
