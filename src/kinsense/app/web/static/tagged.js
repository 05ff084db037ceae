// Tagged text in three views, and the trace of the selected token.

import {
  createButton,
  createElement,
  createMeter,
  formatCount,
  formatQuantity,
  getElement,
  POS_NAMES,
  saveFile,
  setChildren,
  setSenseColor,
} from "./dom.js";
import { getWordUrl } from "./explore.js";

const POS_COLOR_NUMBERS = { n: 1, v: 2, a: 3, r: 4 };
const VIEWS = {
  text: renderText,
  table: renderTable,
  perl: () => createElement("pre", {}, result.perl.join("\n")),
};

const panel = getElement("tokens");
const tokenButtons = new Map();
let result, tokens, selectedToken;

/** Show three significant digits, or all the digits of a larger integer part. */
const formatScore = (score) =>
  score?.toLocaleString(
    "en",
    Math.abs(score) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  ) ?? "";

export function showTagged(tagged) {
  result = tagged;
  tokens = result.sentences.flatMap((sentence) => sentence.tokens);
  const taggedTokens = tokens.filter((token) => token.sense);
  getElement("tagged-counts").textContent =
    `${formatCount(taggedTokens.length)} of ${formatQuantity(tokens.length, "token")} tagged`;
  getElement("tagged").hidden = false;
  selectedToken = taggedTokens.find((token) => token.trace?.senses.length > 1) ?? tokens[0];
  render();
  if (getElement("tagged").getBoundingClientRect().top > innerHeight / 2)
    getElement("tagged").scrollIntoView();
}

function render() {
  tokenButtons.clear();
  setChildren(panel, VIEWS[getElement("tagged-view").elements.view.value]());
  selectToken(selectedToken);
}

/** Only the selected token is a tab stop. The arrow keys reach the others. */
function selectToken(token) {
  Object.assign(tokenButtons.get(selectedToken) ?? {}, { ariaCurrent: null, tabIndex: -1 });
  Object.assign(tokenButtons.get(token) ?? {}, { ariaCurrent: "true", tabIndex: 0 });
  selectedToken = token;
  setChildren(
    getElement("trace"),
    token ? renderTrace(token) : createElement("p.muted", {}, "The text has no words."),
  );
  getElement("trace").scrollTop = 0;
}

function createTokenButton(token, label) {
  const title = token.gloss ?? token.reason;
  const node = createButton(
    token.sense ? ".token.has-sense" : ".token",
    label,
    () => selectToken(token),
    { title, tabIndex: -1 },
  );
  tokenButtons.set(token, node);
  return setSenseColor(node, POS_COLOR_NUMBERS[token.pos] ?? 1);
}

function renderText() {
  const sentences = result.sentences.map((sentence) => {
    const text = [...sentence.text]; // Offsets count code points.
    let previousEnd = 0;
    const parts = sentence.tokens.map((token) => {
      const gapText = text.slice(previousEnd, token.start - sentence.offset).join("");
      previousEnd = token.end - sentence.offset;
      return [
        gapText,
        createTokenButton(token, [
          token.text,
          token.sense && createElement("sub", {}, `${token.pos}${token.number ?? ""}`),
        ]),
      ];
    });
    return createElement("p", {}, ...parts, text.slice(previousEnd).join(""));
  });
  const legendItems = Object.entries(POS_NAMES).map(([pos, name]) =>
    setSenseColor(createElement("mark", {}, name), POS_COLOR_NUMBERS[pos]),
  );
  return [
    sentences,
    createElement("div.legend.muted", {}, legendItems, "Click a word, or use the arrow keys."),
  ];
}

function renderTable() {
  const createCells = (token) => [
    createTokenButton(token, token.text),
    createElement("code", {}, token.sense),
    token.fallback ? "backoff" : formatScore(token.score),
    token.gloss ?? createElement("i.muted", {}, token.reason),
  ];
  const rows = tokens.map((token) =>
    createElement(
      "tr",
      {},
      createCells(token).map((cell) => createElement("td", {}, cell)),
    ),
  );
  const head = createElement(
    "tr",
    {},
    ["Word", "Sense", "Score", "Gloss"].map((name) => createElement("th", {}, name)),
  );
  return createElement(
    "table",
    {},
    createElement("thead", {}, head),
    createElement("tbody", {}, rows),
  );
}

function renderTrace(token) {
  const { context = [], senses = [] } = token.trace ?? {};
  const unlistedProbability = token.trace?.unlisted_probability ?? null;
  // Probabilities have an absolute scale. Raw scores are drawn relative to the highest.
  const maxScore =
    (unlistedProbability === null && Math.max(...senses.map((sense) => sense.score))) || 1;
  const name = `${token.lemma}.${token.pos}`;
  const createCandidateItem = (sense) =>
    createElement(
      sense.sense === token.sense ? "li.selected-sense" : "li",
      {},
      createElement(
        "p.metadata",
        {},
        createElement("code", { title: sense.sense }, sense.name),
        createMeter(Math.max(0, sense.score) / maxScore),
        createElement("b", {}, formatScore(sense.score)),
      ),
      createElement("p", {}, sense.gloss),
      sense.support.length > 0 &&
        createElement(
          "p.muted.small-text",
          {},
          sense.support.map((term) => `+${formatScore(term.score)} ${term.sense}`).join("   "),
        ),
    );
  setSenseColor(getElement("trace"), POS_COLOR_NUMBERS[token.pos] ?? 1);
  return [
    createElement(
      "div.heading",
      {},
      createElement("h3", {}, token.text),
      token.sense && createElement("a", { href: getWordUrl(name) }, `Explore ${name}`),
    ),
    token.sense
      ? createElement(
          "p.metadata",
          {},
          createElement("code", {}, token.sense),
          createElement("code", {}, token.synset),
          token.supersense && createElement("code", {}, token.supersense),
          token.fallback && "first sense, by backoff",
        )
      : createElement("p.muted", {}, `No sense: ${token.reason}.`),
    context.length > 0 && createElement("p.muted", {}, `Window: ${context.join(", ")}`),
    createElement(
      "ol",
      {},
      senses.toSorted((left, right) => right.score - left.score).map(createCandidateItem),
    ),
    unlistedProbability > 0 &&
      createElement("p.muted", {}, `No listed sense: ${formatScore(unlistedProbability)}`),
  ];
}

getElement("tagged-view").onchange = render;
getElement("tagged-save").onclick = () => {
  const lines = tokens.map((token) => `${JSON.stringify(token)}\n`);
  saveFile(new Blob(lines, { type: "application/jsonl" }), "tagged.jsonl");
};
panel.onkeydown = (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const nextToken = step && tokens[tokens.indexOf(selectedToken) + step];
  if (!nextToken) return;
  event.preventDefault();
  selectToken(nextToken);
  tokenButtons.get(nextToken).focus();
};
