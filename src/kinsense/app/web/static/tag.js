// The form of the Tag text view.

import { JobRunner } from "./api.js";
import {
  bindDisclosure,
  bindSubmit,
  createElement,
  formatCount,
  formatError,
  getElement,
  getFormValues,
  POS_NAMES,
  setChildren,
  setFieldsVisible,
} from "./dom.js";
import { showTagged } from "./tagged.js";

const form = getElement("tag-form");
const errorElement = getElement("tag-error");
const runner = new JobRunner(getElement("tag-progress"));
let status;

const showError = (message) =>
  Object.assign(errorElement, { textContent: message, hidden: !message });

export function initializeTagging(serverStatus) {
  status = serverStatus;
  const createMeasureOptions = () =>
    status.measures.map((name) => createElement("option", {}, name));
  const createMeasureField = ([pos, name]) =>
    createElement(
      "label",
      {},
      `For ${name}s`,
      createElement(
        "select",
        { name: pos },
        createElement("option", { value: "" }, "the method"),
        createMeasureOptions(),
      ),
    );
  setChildren(getElement("measures"), createMeasureOptions());
  setChildren(getElement("measure-for"), Object.entries(POS_NAMES).map(createMeasureField));
  form.elements.fast.checked = status.fast;
  form.elements.method.onchange = updateVisibleOptions;
  updateVisibleOptions();
  bindDisclosure(getElement("tag-options-toggle"));
  bindSubmit(form, submitText);
  form.elements.text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  getElement("open-file").onclick = () => getElement("file").click();
  getElement("file").onchange = openFile;
}

function updateVisibleOptions() {
  const method = form.elements.method.value;
  setFieldsVisible(form, "[data-measure]", status.measures.includes(method));
  setFieldsVisible(form, "[data-probability]", !status.measures.includes(method));
  setFieldsVisible(form, "[data-contextual]", method === "contextual");
}

const formatLengthError = () =>
  `The text exceeds ${formatCount(status.max_text)} characters. For a longer text, run kinsense tag FILE.`;

async function openFile() {
  const [file] = getElement("file").files;
  getElement("file").value = "";
  if (file.size > 4 * status.max_text) return showError(formatLengthError());
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  try {
    form.elements.text.value = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    showError();
  } catch {
    showError(`${file.name} is not UTF-8 text. Save it as UTF-8, or paste its text.`);
  }
}

function buildRequest() {
  const { n, v, a, r, stop_words = "", stoplist, gloss_stoplist, ...options } = getFormValues(form);
  return {
    ...options,
    measure_for: { n, v, a, r },
    stoplist: stoplist ? "english" : null,
    gloss_stoplist: gloss_stoplist ? "english" : null,
    stop_words: stop_words.split(/[\s,;]+/).filter(Boolean),
    trace: true,
  };
}

async function submitText() {
  const body = buildRequest();
  if ([...body.text].length > status.max_text) return showError(formatLengthError());
  showError();
  try {
    const response = await runner.run("/api/tag", { body });
    if (response) showTagged(await response.json());
  } catch (error) {
    showError(formatError(error, form));
  }
}
