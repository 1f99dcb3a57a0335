// Search overlooks case, accents, the kind of quote or dash, and how much space is between words.

const PLAIN_LETTERS = {
  "‘": "'", "’": "'", "ʼ": "'", "`": "'", "´": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "–": "-", "—": "-",
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ",
};
const UNPLAIN_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
// Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other scripts' marks make other words.
const ACCENT = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;

function folded(text) {
  const lower = text.toLowerCase().replace(UNPLAIN_LETTER, (letter) => PLAIN_LETTERS[letter]);
  return /[^\0-\x7f]/.test(lower) ? lower.normalize("NFKD").replace(ACCENT, "") : lower;
}

// Null for an empty search.
function patternOf(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words.length ? new RegExp(words.map(literal).join("\\s+"), "g") : null;
}

function searchable(entry) {
  if (!entry.searchable) {
    const terms = new Set(entry.triggers.map((row) => row[TERM_COLUMN]));
    const attached = entry.attachments.map((attachment) => attachment.text);
    const all = [entry.result.id, entry.title, ...entry.details, ...terms, entry.text, ...attached];
    entry.searchable = { title: folded(entry.title), all: folded(all.join("\0")) };
  }
  return entry.searchable;
}

// Those whose title matches come first. Otherwise the order is kept.
function searched(entries, pattern) {
  if (!pattern) return entries;
  const found = entries.filter((entry) => searchable(entry).all.search(pattern) >= 0);
  const { true: byTitle = [], false: rest = [] } =
    Object.groupBy(found, (entry) => entry.searchable.title.search(pattern) >= 0);
  return byTitle.concat(rest);
}

// Where the pattern matches, in code points: "sinead" in [..."Oh Sinéad"] is [{ start: 3, end: 9 }].
function hitsIn(characters, pattern) {
  if (!pattern) return [];
  const pieces = characters.map(folded);
  const cameFrom = pieces.flatMap((piece, index) => Array(piece.length).fill(index));
  return [...pieces.join("").matchAll(pattern)].map((match) => {
    const after = match.index + match[0].length;
    // Up to the next letter, so that a separate accent stays with its own.
    const end = Math.max(cameFrom[after - 1] + 1, cameFrom[after] ?? characters.length);
    return { start: cameFrom[match.index], end };
  });
}

// Folding is most of the first search's work, so it is done ahead, a little at a time.
function prepareSearch(entries, start = 0) {
  const end = start + 2000;
  entries.slice(start, end).forEach(searchable);
  if (end < entries.length) setTimeout(prepareSearch, 0, entries, end);
}
