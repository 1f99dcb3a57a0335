// One record's card.

const EXCERPT_LINES = 4;
const REASONS = { empty: "no text", unsupported_language: "not in a language that can be judged" };
// A harm below this is listed only among the card's scores.
const NOTABLE_HARM = 0.2;

const TRIGGER_FIELDS = dataIn(byId("trigger-fields"));
const TERM_COLUMN = TRIGGER_FIELDS.indexOf("term");
const asTrigger = (row) => Object.fromEntries(TRIGGER_FIELDS.map((name, column) => [name, row[column]]));

// Offsets count code points, so a field's text is an array of those and not a string.
function fieldOf(text, triggers, pattern) {
  const characters = Array.from(text);
  return { characters, triggers, hits: hitsIn(characters, pattern) };
}

// The range from `start` to `end`, with each span in it wrapped. `plain(from, to)` draws what is between them.
function wrapped(spans, start, end, plain, wrap) {
  const nodes = document.createDocumentFragment();
  let done = start;
  for (const span of spans) {
    const from = Math.max(span.start, done);
    const to = Math.min(span.end, end);
    if (to <= from) continue;
    nodes.append(plain(done, from), wrap(from, to, span));
    done = to;
  }
  nodes.append(plain(done, end));
  return nodes;
}

const whyMarked = (trigger) =>
  `${spaced(trigger.category ?? "phrase")}: weight ${trigger.weight.toFixed(2)}, from ${trigger.source}`;

function triggerMark(content, trigger) {
  const mark = element("mark", "", content);
  mark.style.setProperty("--weight", trigger.weight);
  mark.title = whyMarked(trigger);
  return mark;
}

// A swear word within an attack's phrase is a trigger too, and is marked within that phrase's mark.
function marked(triggers, start, end, plain) {
  const outermost = [];
  for (const trigger of triggers.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (trigger.end <= outermost.at(-1)?.end) outermost.at(-1).within.push(trigger);
    else outermost.push({ ...trigger, within: [] });
  }
  const mark = (from, to, trigger) => triggerMark(marked(trigger.within, from, to, plain), trigger);
  return wrapped(outermost, start, end, plain, mark);
}

function highlighted({ characters, triggers, hits }, start = 0, end = characters.length) {
  const text = (from, to) => characters.slice(from, to).join("");
  const hit = (from, to) => element("span", "hit", text(from, to));
  return marked(triggers, start, end, (from, to) => wrapped(hits, from, to, text, hit));
}

function place({ line, time }) {
  if (typeof time !== "number") return `line ${line}`;
  return `line ${line}, ${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;
}

function hitLines({ characters, hits }) {
  let line = 1;
  let read = 0;
  return hits.map((hit) => {
    for (; read < hit.start; read++) line += characters[read] === "\n";
    return { ...hit, line };
  });
}

// The lines that were searched for, then those with the heaviest triggers.
function excerpt(field) {
  const { characters } = field;
  const heaviestFirst = field.triggers.toSorted((a, b) => b.weight - a.weight);
  const lines = [...Map.groupBy([...hitLines(field), ...heaviestFirst], (span) => span.line).values()];
  if (!lines.length) return null;
  const shown = lines.slice(0, EXCERPT_LINES).sort(([a], [b]) => a.line - b.line);
  const rows = shown.flatMap((spans) => {
    const span = spans.find((each) => "weight" in each) ?? spans[0];
    const start = characters.lastIndexOf("\n", span.start) + 1;
    const end = characters.indexOf("\n", span.end);
    const line = characters.length
      ? highlighted(field, start, end < 0 ? characters.length : end)
      : spaced(span.category ?? "phrase");
    return [element("span", "place", place(span)), element("p", "text", line)];
  });
  const left = lines.length - shown.length;
  return element("div", "lines", ...rows, left && element("small", "left", `and ${counted(left, "more line")}`));
}

function foldedAway(className, summary, draw) {
  const details = element("details", className, element("summary", "", summary));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

const harmsByLikelihood = (result) => Object.entries(result.harms ?? {}).sort((a, b) => b[1] - a[1]);

function harmBadges({ result, harms }) {
  const scored = harmsByLikelihood(result)
    .filter(([, probability]) => probability >= NOTABLE_HARM)
    .map(([harm, probability]) =>
      badge(harms.includes(harm) ? "flagged" : "unknown", `${spaced(harm)} ${probability.toFixed(2)}`));
  const named = harms.filter((harm) => !(harm in (result.harms ?? {}))).map((harm) => badge("flagged", spaced(harm)));
  return (scored.length || named.length) && element("div", "harms", ...scored, ...named);
}

// What the marks show only by their shade, or on hover.
function evidence(result) {
  const harms = harmsByLikelihood(result).map(([harm, probability]) => `${spaced(harm)} ${probability.toFixed(2)}`);
  if (!harms.length && !result.triggers.length) return null;
  const item = (trigger) =>
    element("li", "", ...dotted([trigger.text, `${trigger.field}, ${place(trigger)}`, whyMarked(trigger)]));
  return foldedAway("evidence", "Scores and weights", () =>
    element("ul", "", harms.length && element("li", "", harms.join(" · ")), ...result.triggers.map(item)));
}

function badges({ result, declared, before, labelled }) {
  const verdict = result.score?.toFixed(2) ?? REASONS[result.reason] ?? result.reason;
  return [
    typeof labelled === "boolean" && badge("unknown", `labelled ${spaced(labelName({ result }, labelled))}`),
    result.disagrees && badge("disagrees", declared ? "declared explicit" : "declared not explicit"),
    result.review && result.action !== "review" && badge("review", "in doubt"),
    badge(result.label, `${spaced(result.label)} · ${verdict}`),
    before && badge("before unknown", `was ${spaced(before.action)} · ${before.score?.toFixed(2) ?? "no score"}`),
    result.action && badge(`action ${actionTone(result.action)}`, spaced(result.action)),
  ];
}

function body(result, field) {
  const whole = () => element("p", "text", highlighted(field));
  if (!field.characters.length) return [excerpt(field)];
  if (result.kind === "tweet") return [whole()];
  const summary = result.triggers_truncated ? "Whole text (only the heaviest triggers are marked)" : "Whole text";
  return [excerpt(field), foldedAway("whole", summary, whole)];
}

function card(entry, pattern) {
  const { title, titleField, text, textField, attachments, details } = entry;
  const result = { ...entry.result, triggers: entry.triggers.map(asTrigger) };
  const field = (content, path) =>
    fieldOf(content, result.triggers.filter((trigger) => trigger.field === path), pattern);
  const withHits = (content) => highlighted(fieldOf(content, [], pattern));
  const heading = element(
    "div", "heading",
    element("h3", "", isolated(title ? highlighted(field(title, titleField)) : withHits(result.id))),
    element("small", "", ...dotted([title && result.id, ...details].filter(Boolean).map(withHits))),
    ...badges(entry),
  );
  const attached = attachments.map(({ field: path, text: content }) =>
    element("blockquote", "", element("small", "", isolated(path)), ...body(result, field(content, path))));
  const article = element(
    "article", "", heading, harmBadges(entry), ...body(result, field(text, textField)), ...attached, evidence(result),
  );
  article.tabIndex = 0;
  return article;
}
