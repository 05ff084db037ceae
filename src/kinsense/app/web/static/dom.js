// DOM helpers. Strings are always inserted as text nodes, so they are never parsed as HTML.

export const getElement = (id) => document.getElementById(id);
export const formatCount = (number) => number.toLocaleString("en");
export const formatQuantity = (number, noun) =>
  `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;
export const formatPercent = (fraction) =>
  fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(100 * fraction)}%`;
export const POS_NAMES = { n: "noun", v: "verb", a: "adjective", r: "adverb" };

const HUES = [262, 55, 165, 345, 215, 105, 305, 25];
const TOAST_DURATION_MS = 8000;

const flattenChildren = (children) => children.flat(2).filter((child) => child || child === 0);

/** `createElement("a.text-button", { href }, "text")`. Children that are false, null or empty are omitted. */
export function createElement(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.classList.add(...classes);
  node.append(...flattenChildren(children));
  return node;
}

export function setChildren(node, ...children) {
  node.replaceChildren(...flattenChildren(children));
}

export function createButton(classes, label, onclick, properties) {
  return createElement(`button${classes}`, { type: "button", onclick, ...properties }, label);
}

/** Set the --hue of `node` and its descendants for `senseNumber`, and return `node`. */
export function setSenseColor(node, senseNumber) {
  node.style.setProperty("--hue", HUES[(senseNumber + HUES.length - 1) % HUES.length]);
  return node;
}

/** Create a bar filled from `start` to `end`, which are fractions of its width. */
export function createMeter(end, start = 0) {
  const bar = createElement("span");
  bar.style.marginLeft = `${100 * start}%`;
  bar.style.width = `${100 * (end - start)}%`;
  return createElement("span.meter", { ariaHidden: "true" }, bar);
}

/** Return the nodes of a sentence with `start` to `end` marked. Offsets count code points. */
export function renderSentence({ text, start, end }) {
  const sliceText = (...range) => [...text].slice(...range).join("");
  return [sliceText(0, start), createElement("mark", {}, sliceText(start, end)), sliceText(end)];
}

export const createNotice = (...content) => createElement("div.notice", {}, content);

export function createCommandBox(command) {
  const copyButton = createButton(".small", "Copy", async () => {
    await navigator.clipboard.writeText(command);
    copyButton.textContent = "Copied";
  });
  return createElement("div.command", {}, createElement("code", {}, command), copyButton);
}

/** Return a form's enabled, non-empty fields, with numbers and checkboxes as JSON types. */
export function getFormValues(form) {
  const fields = [...form.elements].filter(
    (field) =>
      field.name && !field.disabled && field.value && (field.type !== "radio" || field.checked),
  );
  const getTypedValue = (field) =>
    ({ checkbox: field.checked, number: field.valueAsNumber })[field.type];
  return Object.fromEntries(
    fields.map((field) => [field.name, getTypedValue(field) ?? field.value]),
  );
}

/** Set the named fields of `form` from a URL's query. Omitted or invalid ones get their defaults. */
export function setFormValues(form, query) {
  form.reset();
  for (const field of form.elements) {
    const value = query.get(field.name);
    if (!field.name || value === null) continue;
    if (field.type === "checkbox") field.checked = value === "true";
    else if (field.type === "radio") field.checked ||= field.value === value;
    else if (!field.options || [...field.options].some((option) => option.value === value))
      field.value = value;
  }
}

/** Return an error's message, with the fields of `form` named by their labels. */
export function formatError(error, form) {
  if (!error.fields?.length) return error.message;
  const getLabel = (name) =>
    form.elements[name]?.ariaLabel ??
    form.elements[name]?.labels?.[0]?.firstChild.textContent.trim() ??
    name;
  return error.fields.map(({ name, problem }) => `${getLabel(name)} ${problem}.`).join(" ");
}

/** Show or hide the elements of `form` that match `selector`. Hidden fields are not submitted. */
export function setFieldsVisible(form, selector, isVisible) {
  for (const element of form.querySelectorAll(selector)) {
    element.hidden = !isVisible;
    for (const field of element.querySelectorAll("input, select")) field.disabled = !isVisible;
  }
}

export function bindSubmit(form, handler) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handler();
  });
}

export function bindDisclosure(toggle) {
  const panel = getElement(toggle.getAttribute("aria-controls"));
  const setExpanded = (isExpanded) => {
    panel.hidden = !isExpanded;
    toggle.ariaExpanded = String(isExpanded);
  };
  toggle.onclick = () => setExpanded(panel.hidden);
  // The browser cannot report an invalid field while it is hidden.
  panel.addEventListener("invalid", () => setExpanded(true), { capture: true });
}

/** Whether a key event can be a shortcut: it has no modifier, and its target is not a field. */
export function isShortcut(event) {
  const fieldSelector = "input:not([type=radio], [type=checkbox]), textarea, select, dialog";
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest(fieldSelector));
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let toastTimer;

export function showToast(message) {
  Object.assign(getElement("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (getElement("toast").hidden = true), TOAST_DURATION_MS);
}
