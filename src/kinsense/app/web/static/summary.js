// The text that summarizes a dataset: its counts, its precision and the notices about it.

import {
  createElement,
  createMeter,
  createNotice,
  formatCount,
  formatPercent,
  formatQuantity,
} from "./dom.js";
import { formatRowCount } from "./senses.js";

const MIN_NOTABLE_UNLISTED_SHARE = 0.2;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Format the number of rows that an export writes. */
export const formatDatasetSize = ({ summary }) =>
  formatRowCount({ rows: summary.rows, copies: sum(summary.senses.map((sense) => sense.copies)) });

export function renderCounts(view) {
  const { summary, listed, reviewed, rejected } = view;
  const drops = Object.entries(summary.drops);
  const reasons = drops.map(([reason, count]) => `${reason}: ${formatCount(count)}`).join("\n");
  const droppedCount = sum(Object.values(summary.drops));
  return [
    formatDatasetSize(view),
    ` · ${formatCount(reviewed)} reviewed of ${formatCount(listed)}`,
    rejected > 0 && ` · ${formatCount(rejected)} rejected`,
    droppedCount > 0 && [
      " · ",
      createElement("abbr", { title: reasons }, `${formatCount(droppedCount)} dropped`),
    ],
    summary.unlisted_share !== null && [
      " · ",
      createElement(
        "abbr",
        { title: "The share of the sampled occurrences that fit no listed sense" },
        `${formatPercent(summary.unlisted_share)} unlisted`,
      ),
    ],
  ];
}

/** `view` is null while there is no dataset. */
export function renderNotices(word, view, profileUrl) {
  const unlistedShare = view?.summary.unlisted_share ?? 0;
  return [
    word.hits === 0 &&
      `The corpus does not contain “${word.word}”, so rows can only come from its relatives.`,
    unlistedShare >= MIN_NOTABLE_UNLISTED_SHARE &&
      createElement(
        "span",
        {},
        `${formatPercent(unlistedShare)} of the sampled occurrences fit no listed sense. `,
        createElement("a", { href: profileUrl }, "Find the missing senses"),
      ),
    view?.unresolved > 0 &&
      `Left out until reviewed again: ${formatQuantity(view.unresolved, "row")} whose sense was split or removed. Choose “Not reviewed” to list them.`,
  ].map((text) => text && createNotice(text));
}

export function renderPrecision({ reviewed, right, estimate, low, high }, isRandom) {
  const hint = isRandom
    ? "Review all rows from the top, skipping none, to estimate precision."
    : "Review the random sample to estimate precision.";
  if (!reviewed) return createElement("span.muted", {}, hint);
  return [
    createElement("b", {}, `Precision ${formatPercent(estimate)}`),
    createMeter(high, low),
    createElement(
      "span.muted",
      {},
      `95% interval ${formatPercent(low)} to ${formatPercent(high)} · ${formatCount(right)} correct of ${formatQuantity(reviewed, "random row")}`,
    ),
  ];
}
