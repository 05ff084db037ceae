// The Profile view: each sense's share of a corpus, and the settings of the sample.

import { ApiError, JobRunner } from "./api.js";
import { CandidateList } from "./candidates.js";
import {
  bindSubmit,
  createCommandBox,
  createElement,
  createNotice,
  formatError,
  formatPercent,
  getElement,
  getFormValues,
  POS_NAMES,
  setChildren,
  setFormValues,
} from "./dom.js";
import { createIndexHint } from "./explore.js";
import { createShareCard, createWordList, formatShare, renderExamples } from "./shares.js";

const form = getElement("profile-form");
const showMessage = (...message) => setChildren(getElement("profile-message"), message);
const runner = new JobRunner(getElement("profile-progress"), () =>
  showMessage(createNotice("Cancelled.")),
);
const candidateList = new CandidateList(generateProfile);
let status, currentQuery;

export function initializeProfile(serverStatus) {
  status = serverStatus;
  form.elements.fast.defaultChecked = status.fast;
  setChildren(
    getElement("metadata-fields"),
    status.metadata_fields.map((value) => createElement("option", { value })),
  );
  bindSubmit(form, () => {
    currentQuery = String(new URLSearchParams(getFormValues(form)));
    location.hash = `#profile?${currentQuery}`;
    return generateProfile();
  });
}

export function showProfile(query) {
  if (status.documents === null) return showMessage(createIndexHint());
  if (String(query) === currentQuery) return candidateList.refresh();
  currentQuery = String(query);
  setFormValues(form, query);
  if (query.get("word")) return generateProfile();
  runner.cancel();
  getElement("profile-result").hidden = true;
  form.elements.word.focus();
}

async function generateProfile() {
  showMessage();
  getElement("profile-result").hidden = true;
  try {
    const response = await runner.run("/api/profile", { body: getFormValues(form) });
    if (!response) return;
    const view = await response.json();
    await candidateList.show(view, form.elements.fast.checked);
    renderProfile(view);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showMessage(createElement("p.notice.error", {}, formatError(error, form)));
  }
}

function renderProfile({ profile, summary, command }) {
  const word = profile.word.replaceAll("_", " ");
  const [low, high] = profile.unlisted_interval;
  getElement("profile-title").textContent = `${word} (${POS_NAMES[profile.pos]})`;
  getElement("profile-summary").textContent = summary;
  getElement("profile-columns").hidden = !profile.sample_size;
  getElement("profile-unlisted").textContent =
    `${formatShare({ share: profile.unlisted_share, low, high })} fit no listed sense`;
  const cards = profile.senses
    .map((sense, index) => ({ ...sense, number: index + 1 }))
    .sort((left, right) => right.count - left.count)
    .map((sense) =>
      createShareCard(sense, sense.number, sense.number, sense.gloss, [
        createElement("p.metadata", {}, createElement("code", {}, sense.sense)),
        createWordList("Collocates", sense.collocates.map((collocate) => collocate.word)),
        renderExamples(sense.examples),
      ]),
    );
  setChildren(
    getElement("profile-senses"),
    cards,
    !cards.length &&
      createElement("li.muted", {}, "WordNet lacks this word, so it has only candidates."),
  );
  setChildren(
    getElement("profile-details"),
    profile.groups.length > 0 && renderGroups(profile),
    profile.names.count > 0 && renderNames(profile.names),
    createCommandBox(command),
  );
  getElement("profile-result").hidden = false;
}

function renderGroups({ by, groups, senses, candidates }) {
  const columns = [
    ["Group", (group) => group.value],
    ["Sample", (group) => group.sample_size],
    ...senses
      .filter(({ count }) => count)
      .map(({ sense }) => [sense, (group) => formatShare(group.senses[sense])]),
    ...candidates.map(({ name }) => [
      `Candidate ${name}`,
      (group) => formatShare(group.candidates[name]),
    ]),
    ["No listed sense", (group) => formatShare(group.unlisted)],
  ];
  const createRow = (tag, getText) =>
    createElement("tr", {}, columns.map((column) => createElement(tag, {}, getText(column))));
  const table = createElement(
    "table",
    {},
    createElement("thead", {}, createRow("th", ([title]) => title)),
    createElement("tbody", {}, groups.map((group) => createRow("td", ([, get]) => get(group)))),
  );
  return createElement("section.card", {}, createElement("h2", {}, `By ${by}`), table);
}

function renderNames({ share_of_matches: share, names, examples }) {
  const counts = Object.entries(names).map(([name, count]) => `${name} (${count})`);
  return createElement(
    "section.card",
    {},
    createElement("h2", {}, `Names, outside the sample: ${formatPercent(share)} of the matches read`),
    createWordList("Most frequent", counts),
    renderExamples(examples),
  );
}
