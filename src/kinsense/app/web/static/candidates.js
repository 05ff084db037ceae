// A profile's candidate senses, with controls to name, merge or dismiss each, and to undo that.

import { discardStaleResults, getJson, postJson } from "./api.js";
import {
  bindSubmit,
  createButton,
  createElement,
  createNotice,
  getElement,
  setChildren,
} from "./dom.js";
import { getWordUrl, invalidateExplore } from "./explore.js";
import { createShareCard, createWordList, renderExamples } from "./shares.js";

const MAX_GLOSS_LENGTH = 60;

const fetchDecisions = discardStaleResults((word) => getJson("/api/profile/decisions", word));
const describeDecision = ({ action, sense }) =>
  ({ define: `Added as ${sense}`, extend: `Merged into ${sense}`, dismiss: "Dismissed" })[action];

/** Whether most of the decision's sentences are in the candidate, or the reverse. */
function isDecisionOn(candidate, { examples }) {
  const sharedCount = candidate.members.filter(({ text }) => examples.includes(text)).length;
  return 2 * sharedCount > Math.min(examples.length, candidate.members.length);
}

export class CandidateList {
  #view = null;
  #fast = false;
  #drafts = new Map(); // The typed name and gloss of each candidate, which a re-render keeps.

  constructor(regenerateProfile) {
    this.regenerateProfile = regenerateProfile;
  }

  async show(view, fast) {
    [this.#view, this.#fast] = [view, fast];
    this.#drafts.clear();
    await this.refresh();
  }

  async refresh() {
    if (!this.#view) return;
    const { word, pos, candidates } = this.#view.profile;
    const state = await fetchDecisions({ word, pos });
    if (!state) return;
    const { senses, decisions } = state;
    const matches = candidates.map((candidate) =>
      decisions.findLast((decision) => isDecisionOn(candidate, decision)),
    );
    const emptyText = "No cluster of occurrences falls outside the listed senses.";
    setChildren(
      getElement("candidates"),
      candidates.map((_, index) => this.#createCard(index, matches[index], senses)),
      !candidates.length && createElement("li.muted", {}, emptyText),
      decisions
        .filter((decision) => !matches.includes(decision))
        .map((decision) =>
          createElement(
            "li.card.earlier-decision",
            {},
            this.#createDecision(decision),
            createElement("p.muted", {}, `“${decision.examples[0]}”`),
          ),
        ),
    );
    const openDataset = () => (location.hash = getWordUrl(`${word}.${pos}`, { fast: this.#fast }));
    setChildren(
      getElement("profile-actions"),
      decisions.length > 0 && createButton("", "Profile again", this.regenerateProfile),
      Object.keys(senses).length > 0 && createButton(".primary", "Generate the dataset", openDataset),
    );
  }

  async #saveDecision(endpoint, fields) {
    const { word, pos } = this.#view.profile;
    await postJson(`/api/profile/${endpoint}`, { word, pos, ...fields });
    invalidateExplore();
    await this.refresh();
  }

  #createDecision(decision) {
    const undo = () => this.#saveDecision("retract", { id: decision.id });
    return createNotice(
      createElement("span.decision", {}, describeDecision(decision)),
      createButton(".small", "Undo", undo),
    );
  }

  #createCard(index, decision, senses) {
    const { candidates, senses: listedSenses } = this.#view.profile;
    const candidate = candidates[index];
    const otherMembers = candidate.members.slice(candidate.examples.length);
    const evidence = [
      createWordList("Keywords", candidate.keywords),
      createWordList("Substitutes", candidate.substitutes),
      ...renderExamples(candidate.examples),
      otherMembers.length > 0 &&
        createElement(
          "details",
          {},
          createElement("summary.muted", {}, `${otherMembers.length} more`),
          renderExamples(otherMembers),
        ),
    ];
    return createShareCard(candidate, listedSenses.length + index + 1, "?", candidate.name, [
      decision?.action !== "dismiss" && evidence,
      decision ? this.#createDecision(decision) : this.#createForm(candidate, senses),
    ]);
  }

  #createForm({ name }, senses) {
    const { gloss, relatives, examples } = this.#view.definitions[name];
    if (!this.#drafts.has(name)) this.#drafts.set(name, { name, gloss });
    const draft = this.#drafts.get(name);
    const createField = (selector, label, key, properties) => {
      const oninput = (event) => (draft[key] = event.target.value);
      const input = createElement("input", { value: draft[key], oninput, ...properties });
      return createElement(selector, {}, label, input);
    };
    const shorten = (text) =>
      text.length > MAX_GLOSS_LENGTH ? `${text.slice(0, MAX_GLOSS_LENGTH)}…` : text;
    const select = createElement(
      "select",
      { ariaLabel: "Sense to merge into", onchange: () => (mergeButton.disabled = !select.value) },
      createElement("option", { value: "" }, "Merge into…"),
      Object.entries(senses).map(([value, text]) =>
        createElement("option", { value, title: value }, shorten(text || value)),
      ),
    );
    const merge = () => this.#saveDecision("extend", { sense: select.value, examples });
    const mergeButton = createButton("", "Merge", merge, { disabled: true });
    const form = createElement(
      "form.field-row",
      {},
      createField("label", "Name", "name", { required: true, maxLength: 200, size: 12 }),
      createField("label.flex-grow", "Gloss", "gloss", { maxLength: 1000 }),
      createElement(
        "div.field-row",
        {},
        createElement("button.primary", {}, "Add as a sense"),
        Object.keys(senses).length > 0 && [select, mergeButton],
        createButton(".text-button", "Dismiss", () => this.#saveDecision("dismiss", { examples })),
      ),
    );
    bindSubmit(form, () => this.#saveDecision("define", { ...draft, relatives, examples }));
    return form;
  }
}
