// The Explore view: word lookup and dataset generation.

import { ApiError, discardStaleResults, getJson, JobRunner, postJson } from "./api.js";
import { DatasetClient } from "./dataset.js";
import {
  bindDisclosure,
  bindSubmit,
  createButton,
  createCommandBox,
  createElement,
  createNotice,
  formatError,
  getElement,
  getFormValues,
  isShortcut,
  POS_NAMES,
  setChildren,
  setFieldsVisible,
  setFormValues,
} from "./dom.js";
import { ExportDialog } from "./export.js";
import { ReviewPanel } from "./review.js";
import { SenseList } from "./senses.js";
import { renderNotices } from "./summary.js";

const EXAMPLE_WORDS = ["bank", "interest", "plant", "charge.v", "bright", "take off"];

const settingsForm = getElement("settings");
const methodSelect = settingsForm.elements.method;
const searchInput = getElement("search").elements.word;
const senseList = new SenseList(saveCorrection);
const reviewPanel = new ReviewPanel(showDataset);
const exportDialog = new ExportDialog(refreshWord);
const runner = new JobRunner(getElement("dataset-progress"), () =>
  showMessage(createNotice("Cancelled.")),
);
const fetchWord = discardStaleResults((name, hits) =>
  getJson("/api/word", { word: name, method: methodSelect.value, hits }),
);
let status, currentQuery, word;

/** The URL of another word keeps the settings, and resets the filters. */
export const getWordUrl = (name, settings) =>
  `#explore?${new URLSearchParams({ word: name, ...getFormValues(settingsForm), ...settings })}`;
const getProfileUrl = (name) =>
  `#profile?${new URLSearchParams({ word: name, fast: settingsForm.elements.fast.checked })}`;
/** Make the next visit fetch the senses and generate the rows again. */
export const invalidateExplore = () => (currentQuery = null);
const createWordLinks = (names) =>
  names.map((name) => createElement("a.chip", { href: getWordUrl(name) }, name));
const showMessage = (message) => setChildren(getElement("dataset-message"), message);

export function initializeExplore(serverStatus) {
  status = serverStatus;
  settingsForm.elements.fast.defaultChecked = status.fast;
  setFieldsVisible(settingsForm, "[data-needs-index]", status.documents !== null);
  getElement("saved").textContent = `Changes are saved to ${status.corrections}`;
  bindDisclosure(getElement("options-toggle"));
  bindSubmit(getElement("search"), () => {
    location.hash = getWordUrl(searchInput.value.trim());
    currentQuery = null; // Resubmitting the same word retries it.
    dispatchEvent(new Event("hashchange"));
  });
  bindSubmit(settingsForm, regenerateDataset);
  settingsForm.oninput = (event) => event.target !== methodSelect && showDataset();
  methodSelect.onchange = () => {
    updateVisibleSettings();
    location.hash = getWordUrl(word?.name ?? searchInput.value);
  };
  getElement("export-open").onclick = () => exportDialog.open();
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || !isShortcut(event) || getElement("explore").hidden) return;
    event.preventDefault();
    searchInput.select();
  });
}

export function showExplore(query) {
  const name = query.get("word");
  if (String(query) === currentQuery) return;
  currentQuery = String(query);
  setFormValues(settingsForm, query);
  updateVisibleSettings();
  searchInput.value = name ?? "";
  getElement("explore").classList.toggle("landing", !name);
  if (name) return openWord(name, query);
  closeWord("Try ", createWordLinks([...status.custom_words.slice(0, 12), ...EXAMPLE_WORDS]));
  searchInput.focus();
}

function updateVisibleSettings() {
  setFieldsVisible(settingsForm, "[data-contextual]", methodSelect.value === "contextual");
}

/** Record the displayed dataset's settings and filters in the URL, so that a reload restores it. */
function updateUrl(dataset) {
  currentQuery = String(new URLSearchParams({ ...dataset.request, ...reviewPanel.getFilters() }));
  const hash = `#explore?${currentQuery}`;
  document.querySelector("nav [data-view=explore]").hash = hash;
  if (!getElement("explore").hidden && hash !== location.hash) history.replaceState(null, "", hash);
}

function closeWord(...hint) {
  word = null;
  runner.cancel();
  reviewPanel.clear();
  getElement("word").hidden = true;
  document.title = "kinsense";
  setChildren(getElement("headword"));
  setChildren(getElement("word-hint"), hint);
}

async function openWord(name, query) {
  runner.cancel();
  word = null;
  reviewPanel.clear();
  try {
    if (!(await loadWord(name))) return;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return closeWord(
      createElement("p.notice.error", {}, error.message),
      createWordLinks(error.suggestions),
      error.status === 404 &&
        status.documents !== null &&
        createElement("a", { href: getProfileUrl(name) }, "Discover its senses in the corpus"),
    );
  }
  reviewPanel.setFilters(query);
  searchInput.blur();
  if (status.documents === null) showMessage(createIndexHint());
  else await regenerateDataset();
}

/** Counting hits may start the JVM, so callers first load the senses with `hits` false. */
async function loadWord(name, hits = false) {
  const wordView = await fetchWord(name, hits);
  if (!wordView || getElement("explore").matches(".landing")) return false;
  word = wordView;
  document.title = `${word.word} · kinsense`;
  const createReadingLink = (readingName) =>
    createElement(
      "a",
      { href: getWordUrl(readingName), ariaCurrent: String(readingName === word.name) },
      POS_NAMES[readingName.at(-1)],
    );
  setChildren(
    getElement("headword"),
    createElement("h1", {}, word.word),
    createElement("span.segmented-control", {}, word.readings.map(createReadingLink)),
  );
  setChildren(getElement("word-hint"));
  getElement("word").hidden = false;
  senseList.show(word);
  reviewPanel.setWord(word);
  showDataset();
  return true;
}

async function saveCorrection(endpoint, change) {
  await postJson(`/api/word/${endpoint}`, { word: word.name, ...change });
  await refreshWord();
}

/** Fetch the senses again, and then the rows, whose labels refer to them. */
async function refreshWord() {
  await loadWord(word.name, true);
  await reviewPanel.refresh();
}

/** The senses file may have been edited, so the senses are fetched again too. */
async function regenerateDataset() {
  if (word) await Promise.all([generateDataset(), loadWord(word.name, true)]);
}

const getDatasetRequest = () => ({ word: word.name, ...getFormValues(settingsForm) });

async function generateDataset() {
  showMessage();
  try {
    const body = getDatasetRequest();
    const response = await runner.run("/api/datasets", { body });
    if (!response) return;
    const dataset = new DatasetClient(body, await response.json());
    await reviewPanel.open(dataset, body.method === "contextual");
  } catch (error) {
    showMessage(createElement("p.notice.error", {}, formatError(error, settingsForm)));
  }
}

/** Update the parts of the view, other than the review panel, that depend on the dataset. */
function showDataset() {
  const { dataset } = reviewPanel;
  senseList.showCounts(dataset?.view);
  getElement("export-open").disabled = !dataset;
  exportDialog.show(dataset, dataset && createStaleNotice(dataset));
  setChildren(
    getElement("dataset-notices"),
    dataset && createStaleNotice(dataset),
    word && renderNotices(word, dataset?.view, getProfileUrl(word.name)),
  );
  if (dataset) updateUrl(dataset);
}

/** Return a notice if generating again could give other rows, else null. */
function createStaleNotice({ view, request }) {
  const hasOtherSettings = JSON.stringify(request) !== JSON.stringify(getDatasetRequest());
  if (!view.stale && !hasOtherSettings) return null;
  const subject = view.stale ? "The senses, relatives or corpus" : "The settings";
  const text = `${subject} have changed. Generate the rows again to export them. Your reviews will be kept.`;
  const submitSettings = () => {
    exportDialog.close();
    settingsForm.requestSubmit();
  };
  return createNotice(
    createElement("span", {}, text),
    createButton(".small", "Generate again", submitSettings),
  );
}

export function createIndexHint() {
  return createElement(
    "div.empty-state",
    {},
    createElement("h3", {}, "Sentences require an index"),
    createElement(
      "p.muted",
      {},
      "Index a directory of text, JSON Lines or CSV files, then reload this page.",
    ),
    createCommandBox(status.index_command),
    createElement(
      "p.muted",
      {},
      "Senses, relatives, your corrections to them, and ",
      createElement("a", { href: "#tag" }, "tagging"),
      " work without one.",
    ),
    createElement("p.muted.small-text", {}, status.index_problem),
  );
}
