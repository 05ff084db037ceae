// A word's senses as cards, with controls to toggle relatives and merge senses.

import {
  bindSubmit,
  createButton,
  createElement,
  createMeter,
  createNotice,
  formatCount,
  formatPercent,
  formatQuantity,
  getElement,
  setChildren,
  setSenseColor,
} from "./dom.js";

const MAX_COLLAPSED_RELATIVES = 6;
export const NONE_OF_THESE = { id: "none", gloss: "none of these", number: 0 };

/** Format a sense's or a dataset's row count, and how many of those rows are duplicates. */
export const formatRowCount = ({ rows, copies }) =>
  formatQuantity(rows, "row") + (copies ? ` (${formatCount(copies)} oversampled)` : "");

export class SenseList {
  #word = null;
  #dataset = null;
  #hitCounts = new Map(); // Cached, so that an excluded relative keeps its sort position.
  #expandedSenseIds = new Set();
  #checkedSenseIds = new Set();

  /** `saveCorrection(endpoint, change)` saves a correction, and then calls `show` again. */
  constructor(saveCorrection) {
    this.saveCorrection = saveCorrection;
    getElement("merge").onclick = () => {
      const senses = [...this.#checkedSenseIds];
      this.#checkedSenseIds.clear();
      return saveCorrection("merge", { senses });
    };
  }

  show(word) {
    if (word.name !== this.#word?.name) {
      for (const state of [this.#hitCounts, this.#expandedSenseIds, this.#checkedSenseIds])
        state.clear();
    }
    this.#word = word;
    for (const relative of word.senses.flatMap((sense) => sense.relatives)) {
      if (relative.hits !== null) this.#hitCounts.set(relative.word, relative.hits);
    }
    this.#render();
    setChildren(
      getElement("orphans"),
      Object.entries(word.orphans).map(([id, count]) => this.#createOrphanNotice(id, count)),
    );
  }

  showCounts(dataset) {
    this.#dataset = dataset;
    if (this.#word) this.#renderCounts();
  }

  /** Fill in the parts of the cards that depend on the dataset. */
  #renderCounts() {
    const { summary, unused_relatives: unusedRelatives = {} } = this.#dataset ?? {};
    const cards = getElement("senses").children;
    [...this.#word.senses, NONE_OF_THESE].forEach((sense, index) => {
      const counts = summary?.senses.find((other) => other.sense === sense.id);
      setChildren(cards[index].querySelector(".row-count"), counts && formatRowCount(counts));
      if (sense === NONE_OF_THESE) return void (cards[index].hidden = !counts);
      const emptyReason = summary?.empty_reasons[sense.id];
      const explanations = [
        emptyReason && `No rows: ${emptyReason}`,
        ...sense.relatives
          .filter(({ word, choice }) => choice !== "off" && Object.hasOwn(unusedRelatives, word))
          .map(({ word }) => `“${word}” gave no rows: ${unusedRelatives[word]}.`),
      ];
      setChildren(
        cards[index].querySelector(".explanations"),
        explanations.map((text) => text && createElement("p", {}, text)),
      );
    });
  }

  /** Re-render the cards, preserving the focused element and its value. */
  #render() {
    const { id, value } = document.activeElement;
    setChildren(
      getElement("senses"),
      this.#word.senses.map((sense, index) => this.#createCard(sense, index)),
      this.#createNoneCard(),
    );
    this.#renderCounts();
    const focusedElement = id.startsWith("sense-") && getElement(id);
    if (focusedElement) Object.assign(focusedElement, { value }).focus();
    this.#updateMergeButton();
  }

  #updateMergeButton() {
    const checkedCount = this.#checkedSenseIds.size;
    Object.assign(getElement("merge"), {
      hidden: checkedCount < 2,
      textContent: `Merge ${checkedCount} senses`,
    });
    getElement("merge-hint").hidden = checkedCount > 1 || this.#word.senses.length < 2;
  }

  #createCard(sense, index) {
    const checkbox = createElement("input", {
      type: "checkbox",
      id: `sense-${index}-checkbox`,
      checked: this.#checkedSenseIds.has(sense.id),
      ariaLabel: `Merge sense ${index + 1}`,
      onchange: () => {
        this.#checkedSenseIds[checkbox.checked ? "add" : "delete"](sense.id);
        this.#updateMergeButton();
      },
    });
    const splitSense = () => this.saveCorrection("split", { sense: sense.id });
    const metadata = createElement(
      "p.metadata",
      {},
      createElement(
        "span",
        { title: `Tagged count or weight: ${sense.count}` },
        createMeter(sense.prior),
        `${formatPercent(sense.prior)} prior`,
      ),
      createElement("span.row-count"),
      createElement("code", {}, sense.id),
      sense.members.length > 1 &&
        createButton(".link", `Split ${sense.members.length} merged senses`, splitSense, {
          title: sense.members.join(", "),
        }),
    );
    const example =
      sense.examples[0] &&
      createElement("i.muted", { title: sense.examples.join("\n") }, ` “${sense.examples[0]}”`);
    const body = createElement(
      "div",
      {},
      createElement("p.gloss", {}, sense.gloss, example),
      metadata,
      this.#createRelativeList(sense, index),
      createElement("div.explanations.muted.small-text"),
    );
    return setSenseColor(
      createElement(
        "li.card.sense",
        {},
        createElement("span.badge", {}, index + 1),
        body,
        checkbox,
      ),
      index + 1,
    );
  }

  #createNoneCard() {
    const body = createElement(
      "div",
      {},
      createElement("p.gloss", {}, NONE_OF_THESE.gloss),
      createElement("p.metadata", {}, createElement("span.row-count")),
    );
    const badge = createElement("span.badge", {}, NONE_OF_THESE.number);
    return setSenseColor(createElement("li.card.none-sense", {}, badge, body), NONE_OF_THESE.number);
  }

  #createOrphanNotice(id, count) {
    const select = createElement(
      "select",
      {
        ariaLabel: `Successor of ${id}`,
        onchange: () => this.saveCorrection("rename", { sense: id, to: select.value }),
      },
      createElement("option", { value: "" }, "It was renamed to…"),
      this.#word.senses.map((sense) => createElement("option", {}, sense.id)),
    );
    const text = `${id} is no longer a sense, so ${formatQuantity(count, "correction")} cannot be applied.`;
    return createNotice(createElement("span", {}, text), select);
  }

  #createRelativeList(sense, index) {
    const expanded = this.#expandedSenseIds.has(sense.id);
    const getHitCount = (relative) => this.#hitCounts.get(relative.word) ?? 0;
    const usableRelatives = sense.relatives.filter(
      (relative) => !relative.dropped || relative.choice,
    );
    // Keep the method's ranking, but move relatives with no hits to the end.
    usableRelatives.sort((left, right) => !getHitCount(left) - !getHitCount(right));
    const visibleRelatives = usableRelatives.filter(
      (relative, rank) => rank < MAX_COLLAPSED_RELATIVES || relative.choice,
    );
    const dropped = sense.relatives.filter((relative) => !usableRelatives.includes(relative));
    const hiddenCount = sense.relatives.length - visibleRelatives.length;
    const toggleExpanded = () => {
      this.#expandedSenseIds[expanded ? "delete" : "add"](sense.id);
      this.#render();
    };
    const chips = (expanded ? usableRelatives : visibleRelatives).map((relative) =>
      this.#createChip(sense, index, relative),
    );
    const toggleButton =
      hiddenCount > 0 &&
      createButton(
        ".link",
        expanded
          ? "Fewer"
          : `${formatCount(hiddenCount)} ${visibleRelatives.length < usableRelatives.length ? "more" : "dropped"}`,
        toggleExpanded,
        { id: `sense-${index}-more` },
      );
    const reasons = [...Map.groupBy(expanded ? dropped : [], (relative) => relative.dropped)].map(
      ([reason, group]) =>
        createElement(
          "p.muted.small-text",
          {},
          createElement("b", {}, `Dropped, ${reason}: `),
          group.map((relative) => relative.word).join(", "),
        ),
    );
    return [
      createElement("div.chips", {}, chips, this.#createAddForm(sense, index), toggleButton),
      reasons,
    ];
  }

  #createChip(sense, index, { word, relation, dropped, choice }) {
    const action = { on: "remove it", off: "include it" }[choice] ?? "exclude it";
    const hits = this.#hitCounts.get(word);
    const chip = createButton(
      choice === "on" ? ".chip.added" : ".chip",
      [
        createElement("span", {}, word),
        " ",
        choice === "on" && dropped
          ? createElement("small", {}, dropped)
          : hits !== undefined && createElement("small", {}, formatCount(hits)),
      ],
      () =>
        this.saveCorrection("relative", {
          sense: sense.id,
          relative: word,
          choice: choice ? null : "off",
        }),
      { id: `sense-${index}-relative-${word}`, ariaPressed: String(!dropped) },
    );
    chip.title = `${relation}${hits === undefined ? "" : `, ${formatQuantity(hits, "hit")} in the corpus`}. Click to ${action}.`;
    return chip;
  }

  #createAddForm(sense, index) {
    const input = createElement("input", {
      id: `sense-${index}-add`,
      placeholder: "+ add",
      maxLength: 200,
      required: true,
      autocomplete: "off",
      ariaLabel: `Add a relative to sense ${index + 1}`,
    });
    const form = createElement("form", {}, input);
    bindSubmit(form, () => {
      const relative = input.value;
      input.value = "";
      return this.saveCorrection("relative", { sense: sense.id, relative, choice: "on" });
    });
    return form;
  }
}
