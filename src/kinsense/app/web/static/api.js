// The HTTP client, and polling of background jobs.

import { createButton, createElement, formatPercent, setChildren } from "./dom.js";

const POLL_TIMEOUT_SECONDS = 0.25;

export class ApiError extends Error {
  constructor({ detail, suggestions = [], fields = [] }, status = null) {
    super(detail);
    Object.assign(this, { suggestions, fields, status });
  }
}

async function sendRequest(method, path, { query = {}, body, keepalive } = {}) {
  const jsonOptions = body && {
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const url = `${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { method, keepalive, ...jsonOptions }).catch(() => {
    throw new ApiError({
      detail: "The server is not responding. Is kinsense serve still running?",
    });
  });
  if (!response.ok) throw new ApiError(await response.json(), response.status);
  return response;
}

export const getJson = async (path, query) => (await sendRequest("GET", path, { query })).json();

export async function postJson(path, body) {
  const response = await sendRequest("POST", path, { body, keepalive: true });
  return response.status === 204 ? null : response.json();
}

/** Wrap an async function so that a call resolves to null if a later call has started. */
export function discardStaleResults(asyncFunction) {
  let latestCallId = 0;
  return async (...args) => {
    const callId = ++latestCallId;
    const result = await asyncFunction(...args);
    return callId === latestCallId ? result : null;
  };
}

/** Runs one job at a time, and shows its progress in a panel. */
export class JobRunner {
  #currentJob = null;
  #label = createElement("span");
  #notice = createElement("span.muted");
  #progressBar = createElement("progress", { ariaLabel: "Progress" });

  constructor(panel, onCancel = () => {}) {
    this.panel = panel;
    const cancelButton = createButton(".small", "Cancel", () => {
      this.cancel();
      onCancel();
    });
    setChildren(
      panel,
      createElement("p", {}, this.#label, this.#notice),
      cancelButton,
      this.#progressBar,
    );
    addEventListener("pagehide", () => this.cancel());
  }

  /** Resolve to the job's response, or to null if the job was cancelled or replaced. */
  async run(path, { query, body }) {
    this.cancel();
    const job = (this.#currentJob = { id: null });
    try {
      let response = await sendRequest("POST", path, {
        query: { ...query, wait: POLL_TIMEOUT_SECONDS },
        body,
      });
      while (response.status === 202) {
        const status = await response.json();
        job.id = status.id;
        if (job !== this.#currentJob) return cancelJob(job);
        this.#showProgress(status);
        response = await sendRequest("GET", `/api/jobs/${job.id}`, {
          query: { wait: POLL_TIMEOUT_SECONDS },
        });
      }
      return job === this.#currentJob ? response : null;
    } catch (error) {
      if (job === this.#currentJob) throw error;
      return null;
    } finally {
      if (job === this.#currentJob) this.#reset();
    }
  }

  cancel() {
    if (this.#currentJob?.id) cancelJob(this.#currentJob);
    this.#reset();
  }

  #reset() {
    this.#currentJob = null;
    this.panel.hidden = true;
  }

  #showProgress({ started, stages, notice }) {
    const measuredStage = stages.findLast((stage) => stage.total && stage.done);
    const fraction = measuredStage && Math.min(1, measuredStage.done / measuredStage.total);
    const stageDescription = stages.map((stage) => stage.description).join(" › ") || "Working";
    this.#label.textContent = started
      ? `${stageDescription}… ${measuredStage ? formatPercent(fraction) : ""}`
      : "Waiting for an earlier job…";
    this.#notice.textContent = notice;
    if (measuredStage) this.#progressBar.value = fraction;
    else this.#progressBar.removeAttribute("value");
    this.panel.hidden = false;
  }
}

function cancelJob(job) {
  // If the server is unreachable, there is no job to cancel.
  sendRequest("DELETE", `/api/jobs/${job.id}`, { keepalive: true }).catch(() => {});
  return null;
}
