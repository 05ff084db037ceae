// The cards of the Profile view, for a listed sense or a candidate.

import { createElement, createMeter, formatPercent, renderSentence, setSenseColor } from "./dom.js";

export const formatShare = ({ share, low, high }) =>
  `${formatPercent(share)} (${Math.round(100 * low)}–${Math.round(100 * high)}%)`;

export const createWordList = (title, words) =>
  words.length > 0 &&
  createElement("p", {}, createElement("span.muted", {}, `${title}: `), words.join(", "));

export const renderExamples = (examples) =>
  examples.map((example) =>
    createElement("p.example", { title: example.doc }, renderSentence(example)),
  );

export function createShareCard(share, senseNumber, badge, title, content) {
  const card = createElement(
    "li.card.sense.share-card",
    {},
    createElement("span.badge", {}, badge),
    createElement("div", {}, createElement("p.gloss", {}, title), content),
    createElement(
      "span.share",
      { title: "The share of the sample, and its 95% interval" },
      formatShare(share),
      createMeter(share.share),
    ),
  );
  return setSenseColor(card, senseNumber);
}
