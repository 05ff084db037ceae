// Initialization and routing. The URL fragment selects the view.

import { getJson } from "./api.js";
import { formatQuantity, getElement, showToast } from "./dom.js";
import { initializeExplore, showExplore } from "./explore.js";
import { initializeProfile, showProfile } from "./profile.js";
import { showReference } from "./reference.js";
import { initializeTagging } from "./tag.js";

const VIEWS = { explore: showExplore, profile: showProfile, tag: () => {}, api: showReference };

function routeToView() {
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(VIEWS, name) ? name : "explore";
  for (const link of document.querySelectorAll("nav [data-view]")) {
    const isCurrent = link.dataset.view === view;
    getElement(link.dataset.view).hidden = !isCurrent;
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) link.hash = location.hash || view; // Restores the query on return.
  }
  VIEWS[view](new URLSearchParams(query));
}

addEventListener("unhandledrejection", (event) => showToast(event.reason.message));

const status = await getJson("/api/status");
const indexSummary =
  status.documents === null ? "no index" : formatQuantity(status.documents, "document");
Object.assign(getElement("status"), {
  textContent: `WordNet ${status.wordnet} · ${indexSummary}`,
  title: status.index,
});
initializeExplore(status);
initializeProfile(status);
initializeTagging(status);
addEventListener("hashchange", routeToView);
routeToView();
