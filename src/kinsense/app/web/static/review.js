// A dataset's rows, and their review from the keyboard or the mouse.

import { discardStaleResults } from "./api.js";
import {
  createButton,
  createElement,
  createMeter,
  formatCount,
  formatPercent,
  getElement,
  getFormValues,
  isShortcut,
  renderSentence,
  setChildren,
  setFieldsVisible,
  setFormValues,
  setSenseColor,
  showToast,
} from "./dom.js";
import { NONE_OF_THESE } from "./senses.js";
import { renderCounts, renderPrecision } from "./summary.js";

const PAGE_SIZE = 50;
const DIGIT_TIMEOUT_MS = 600;

const rowList = getElement("rows");
const filters = getElement("filters");

export class ReviewPanel {
  dataset = null; // A DatasetClient.
  #senses = []; // Each has the number that relabels a row to it.
  #rows = [];
  #isAwaitingRows = false;
  #totalRowCount = 0;
  #cursor = 0;
  #saveQueue = Promise.resolve();
  #digits = "";
  #digitTimer;
  #fetchRows = discardStaleResults((query) => this.dataset?.fetchRows(query));
  #fetchView = discardStaleResults((dataset) => dataset?.fetchView());

  /** `onChange()` is called whenever the dataset, its counts or the filters change. */
  constructor(onChange) {
    this.onChange = onChange;
    filters.onchange = () => this.#reloadRows();
    getElement("more-rows").onclick = () => this.#loadMoreRows();
    addEventListener("keydown", (event) => this.#handleKey(event));
  }

  getFilters() {
    return getFormValues(filters);
  }

  /** Set the filters that `query` names, and reset the others. Call `setWord` first. */
  setFilters(query) {
    setFormValues(filters, query);
  }

  setWord(word) {
    const senses = word.senses.map(({ id, gloss }, index) => ({
      id,
      gloss: gloss || id,
      number: index + 1,
    }));
    senses.push(NONE_OF_THESE);
    if (JSON.stringify(senses) === JSON.stringify(this.#senses)) return;
    this.#senses = senses;
    setChildren(
      filters.elements.sense,
      createElement("option", { value: "" }, "All senses"),
      this.#createSenseOptions(),
    );
    getElement("last-key").textContent = word.senses.length;
  }

  clear() {
    this.dataset = null;
    this.#rows = [];
    getElement("review").hidden = true;
    setChildren(getElement("counts"));
    this.onChange();
  }

  async open(dataset, hasConfidences) {
    setFieldsVisible(filters, "[data-confidence]", hasConfidences);
    if (!hasConfidences) filters.elements.order.value = "random";
    this.dataset = dataset;
    await this.refresh();
  }

  /** Wait for pending reviews, then fetch the counts and the rows. */
  async refresh() {
    await this.#saveQueue;
    await this.#updateView();
    await this.#reloadRows();
  }

  async #updateView() {
    const dataset = this.dataset;
    const view = await this.#fetchView(dataset);
    if (!view || dataset !== this.dataset) return;
    dataset.view = view;
    this.#showSummary();
  }

  #showSummary() {
    const { view } = this.dataset;
    setChildren(getElement("counts"), renderCounts(view));
    setChildren(
      getElement("precision"),
      renderPrecision(view.precision, filters.elements.order.value === "random"),
    );
    this.onChange();
  }

  async #reloadRows() {
    await this.#saveQueue;
    const reviewedCount = filters.elements.show.value === "all" ? this.dataset?.view.reviewed : 0;
    if (!(await this.#loadRows(PAGE_SIZE + reviewedCount))) return;
    getElement("review").hidden = false;
    this.#showSummary();
    const firstUnreviewedIndex = Math.max(
      0,
      this.#rows.findIndex(({ verdict }) => !verdict || verdict === "unresolved"),
    );
    // A correction to the senses also reloads the rows, and must not take the focus from them.
    const isEditingSenses = document.activeElement.matches("#senses *");
    this.#selectRow(firstUnreviewedIndex, firstUnreviewedIndex > 5 && !isEditingSenses);
    // A focused field would capture the keyboard shortcuts.
    if (document.activeElement.matches("#filters select, #settings *")) {
      rowList.children[this.#cursor]?.focus({ preventScroll: true });
    }
  }

  async #loadRows(limit) {
    const page = await this.#fetchRows({ ...this.getFilters(), limit });
    if (!page || !this.dataset) return false;
    this.#rows = [];
    this.#totalRowCount = page.total;
    setChildren(
      rowList,
      !page.total &&
        createElement(
          "li.empty-state.muted",
          {},
          "No rows. Try other filters or relatives, or a larger corpus.",
        ),
    );
    this.#appendRows(page.rows);
    return true;
  }

  /** Reviews move rows between filters, so an offset would skip rows: refetch from offset 0. */
  async #loadMoreRows() {
    const rows = this.#rows;
    const limit = rows.length + PAGE_SIZE;
    const page = await this.dataset.fetchRows({ ...this.getFilters(), limit });
    if (rows !== this.#rows) return;
    const knownIds = new Set(rows.map((reviewedRow) => reviewedRow.row.id));
    const newRows = page.rows.filter((reviewedRow) => !knownIds.has(reviewedRow.row.id));
    this.#totalRowCount = rows.length + newRows.length + page.total - page.rows.length;
    this.#appendRows(newRows);
  }

  #appendRows(rows) {
    rowList.append(
      ...rows.map((reviewedRow, index) =>
        this.#createRowElement(reviewedRow, this.#rows.length + index),
      ),
    );
    this.#rows.push(...rows);
    const remainingCount = this.#totalRowCount - this.#rows.length;
    Object.assign(getElement("more-rows"), {
      hidden: remainingCount < 1,
      textContent: `Show more (${formatCount(remainingCount)} left)`,
    });
  }

  #createSenseOptions() {
    return this.#senses.map(({ id, gloss, number }) =>
      createElement("option", { value: id }, `${number}. ${gloss}`),
    );
  }

  #createRowElement({ row, verdict, label, generated, note }, index) {
    const sense = this.#senses.find(({ id }) => id === label) ?? { number: "?", gloss: label };
    const source = row.relative ? `substituted for “${row.relative}”` : "target word";
    const item = createElement(
      "li.row",
      { tabIndex: -1, onclick: () => this.#cursor !== index && this.#selectRow(index, false) },
      createElement("span.badge", { title: label }, sense.number),
      createElement("p.sentence", {}, renderSentence(row)),
      row.confidence !== null &&
        createElement(
          "span.confidence",
          { title: "Confidence in the generated label" },
          formatPercent(row.confidence),
          createMeter(row.confidence),
        ),
      createElement(
        "p.metadata",
        {},
        verdict && createElement(`span.verdict.${verdict}`, {}, verdict),
        createElement("span.label", { title: sense.gloss }, sense.gloss),
        createElement("span.source", { title: `${row.doc}: ${row.original}` }, source),
        !generated &&
          createElement(
            "span",
            { title: "The current settings do not generate this row. Its review keeps it listed." },
            "from an earlier review",
          ),
      ),
      note && createElement("p.note.muted.small-text", {}, note),
    );
    return setSenseColor(item, Number(sense.number) || 0);
  }

  #createActions(index) {
    const createHandler = (action, getSense) => (event) => {
      event.stopPropagation();
      this.#submitVerdict(index, action, getSense?.());
    };
    const relabel = createElement(
      "select",
      { ariaLabel: "Relabel" },
      createElement("option", { value: "" }, "Relabel…"),
      this.#createSenseOptions(),
    );
    relabel.onchange = createHandler("relabel", () => relabel.value);
    return createElement(
      "div.actions",
      {},
      createButton(".small", "Accept", createHandler("accept")),
      createButton(".small", "Reject", createHandler("reject")),
      relabel,
      this.#rows[index].verdict &&
        createButton(".small.text-button", "Clear verdict", createHandler("clear")),
      createElement("code.muted", { title: "Source document" }, this.#rows[index].row.doc),
    );
  }

  #selectRow(index, focus = true) {
    rowList.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rowList.querySelector(".actions")?.remove();
    if (!this.#rows.length) return;
    this.#cursor = Math.max(0, Math.min(index, this.#rows.length - 1));
    const item = rowList.children[this.#cursor];
    item.ariaCurrent = "true";
    item.append(this.#createActions(this.#cursor));
    if (!focus) return;
    item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
    if (this.#rows.length - this.#cursor < 10 && !getElement("more-rows").hidden)
      this.#loadMoreRows();
  }

  /** The cursor moves at once. Verdicts are saved in order, and displayed once they are on disk. */
  #submitVerdict(index, action, sense) {
    const row = this.#rows[index]?.row.id;
    if (!row || this.#isAwaitingRows) return;
    const nextIndex = action === "clear" ? index : index + 1;
    if (nextIndex < this.#rows.length || getElement("more-rows").hidden) this.#selectRow(nextIndex);
    else this.#selectUnloadedRow(nextIndex);
    this.#enqueueReview({ row, action, sense });
  }

  /** Until the row is displayed, a key would overwrite the verdict of the row before it. */
  async #selectUnloadedRow(index) {
    this.#isAwaitingRows = true;
    rowList.querySelector("[aria-current]")?.removeAttribute("aria-current");
    try {
      await this.#loadMoreRows();
    } finally {
      this.#isAwaitingRows = false;
      this.#selectRow(index);
    }
  }

  /** The server keeps the history, so this also works after a reload or under other filters. */
  #undoLastReview() {
    this.#enqueueReview({ action: "undo" }, ({ row, verdict }, index) => {
      if (index >= 0) this.#selectRow(index);
      else showToast(`Undone. This row is now ${verdict ?? "not reviewed"}: ${row.text}`);
    });
  }

  /** `onSaved(reviewedRow, index)` gets an index of -1 if the row is not displayed. */
  #enqueueReview(review, onSaved = () => {}) {
    const dataset = this.dataset;
    const saveReview = async () => {
      const reviewedRow = await dataset.saveReview(review);
      if (dataset !== this.dataset) return;
      const index = this.#rows.findIndex(({ row }) => row.id === reviewedRow.row.id);
      if (index >= 0) {
        this.#rows[index] = reviewedRow;
        rowList.children[index].replaceWith(this.#createRowElement(reviewedRow, index));
        if (index === this.#cursor && !this.#isAwaitingRows) this.#selectRow(index);
      }
      onSaved(reviewedRow, index);
      // Only its verdict lists a row that is not generated, so reversing one can remove the row.
      if (!reviewedRow.generated && ["undo", "clear"].includes(review.action)) this.refresh();
      else this.#updateView();
    };
    this.#saveQueue = this.#saveQueue
      .then(saveReview)
      .catch((error) => showToast(`Not saved. ${error.message}`));
  }

  #handleKey(event) {
    const isArrowInGroup = event.key.startsWith("Arrow") && event.target.type === "radio";
    if (!isShortcut(event) || isArrowInGroup || !rowList.checkVisibility()) return;
    const key = event.key.toLowerCase();
    const step = { j: 1, arrowdown: 1, k: -1, arrowup: -1 }[key];
    const action = { a: "accept", r: "reject", u: "undo" }[key];
    const isDigit = /^\d$/.test(key);
    if (!step && !action && !isDigit) return;
    event.preventDefault();
    if (event.repeat && !step) return; // Key repeat must not submit verdicts for unread rows.
    if (isDigit) return this.#handleDigit(key);
    this.#relabelFromDigits();
    if (step) this.#selectRow(this.#cursor + step);
    else if (action === "undo") this.#undoLastReview();
    else this.#submitVerdict(this.#cursor, action);
  }

  #handleDigit(digit) {
    clearTimeout(this.#digitTimer);
    this.#digits += digit;
    const isPrefix =
      this.#digits !== "0" && this.#senses.some(({ number }) => number >= 10 * this.#digits);
    if (isPrefix) this.#digitTimer = setTimeout(() => this.#relabelFromDigits(), DIGIT_TIMEOUT_MS);
    else this.#relabelFromDigits();
  }

  #relabelFromDigits() {
    const digits = this.#digits;
    this.#digits = "";
    if (!digits) return;
    const sense = this.#senses.find(({ number }) => number === Number(digits));
    if (sense) this.#submitVerdict(this.#cursor, "relabel", sense.id);
    else showToast(`There is no sense ${digits}.`);
  }
}
