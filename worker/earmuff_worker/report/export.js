// The decisions as a CSV file that `earmuff train` and `earmuff evaluate` read.

const FORMULA_START = new RegExp(review.formulaStart, "g");
const LABEL_NAMES = { tweet: ["not_offensive", "offensive"], song: ["not_explicit", "explicit"] };
const labelName = (entry, flagged) => LABEL_NAMES[entry.result.kind][Number(flagged)];

const csvCell = (value) => `"${String(value ?? "").replace(FORMULA_START, "'").replaceAll('"', '""')}"`;

// Empty is unknown. An offensive post in which no offence is ticked has one all the same.
function harmCell(entry, harm) {
  const { flagged, harms } = decisionOf(entry);
  const offences = offencesOf(entry);
  const isUnnamed = flagged && offences.includes(harm) && !harms.some((each) => offences.includes(each));
  return flagged === null || isUnnamed || !harmsOffered(entry).includes(harm) ? "" : Number(harms.includes(harm));
}

function exportedRow(entry, harms) {
  const { result } = entry;
  const { flagged, note } = decisionOf(entry);
  // The decision is about all that the post shows, so that is what a model should learn from.
  const text = [entry.text, ...entry.attachments.map((attachment) => attachment.text)].filter(Boolean).join("\n");
  return [
    result.id, result.kind, entry.title, text, flagged === null ? "" : labelName(entry, flagged),
    ...harms.map((harm) => harmCell(entry, harm)), note, result.label, result.score, result.model,
  ];
}

function exportedCsv(entries) {
  const worked = entries.filter((entry) => isDecided(entry) || decisionOf(entry).note);
  const distinct = [...new Map(worked.map((entry) => [entry.key, entry])).values()];
  const harms = [...new Set(distinct.flatMap(harmsOffered))];
  const header = ["id", "kind", "title", "text", "label", ...harms, "note", "earmuff_label", "earmuff_score", "model"];
  const rows = [header, ...distinct.map((entry) => exportedRow(entry, harms))];
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  return `\ufeff${rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}

function exportDecisions(entries) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([exportedCsv(entries)], { type: "text/csv" }));
  link.download = review.exportName;
  link.click();
  unkept.clear();
}
