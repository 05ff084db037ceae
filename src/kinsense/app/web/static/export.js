// The dialog that downloads a dataset, and shows the command that writes the same file.

import { JobRunner } from "./api.js";
import {
  bindSubmit,
  createCommandBox,
  createElement,
  formatCount,
  getElement,
  saveFile,
  setChildren,
} from "./dom.js";
import { formatDatasetSize } from "./summary.js";

const COMMAND_CAPTION = "Run in the server's working directory, this command writes the same file:";

const dialog = getElement("export");
const form = getElement("export-form");
const errorElement = getElement("export-error");

export class ExportDialog {
  #runner = new JobRunner(getElement("export-progress"));
  #dataset = null;

  /** `refresh()` fetches the dataset's current state, and then calls `show`. */
  constructor(refresh) {
    this.refresh = refresh;
    form.onchange = () => this.#renderCommand();
    bindSubmit(form, () => this.#downloadDataset());
    getElement("export-close").onclick = () => this.close();
    dialog.onclose = () => this.#runner.cancel();
  }

  async open() {
    errorElement.hidden = true;
    await this.refresh();
    if (this.#dataset) dialog.showModal();
  }

  close() {
    dialog.close();
  }

  /** A `staleNotice` element blocks the download. */
  show(dataset, staleNotice) {
    this.#dataset = dataset;
    if (!dataset) return this.close();
    const { listed, reviewed, rejected, unresolved } = dataset.view;
    const counts = Object.entries({
      reviewed: reviewed - rejected,
      "not reviewed": listed - reviewed - unresolved,
      "rejected and left out": rejected,
      "unresolved and left out": unresolved,
    }).filter(([, count]) => count > 0);
    setChildren(
      getElement("export-counts"),
      createElement("b", {}, formatDatasetSize(dataset.view)),
      counts.map(([label, count]) => ` · ${formatCount(count)} ${label}`),
    );
    setChildren(getElement("export-stale"), staleNotice);
    getElement("export-download").disabled = Boolean(staleNotice);
    getElement("export-command").hidden = Boolean(staleNotice);
    this.#renderCommand();
  }

  #renderCommand() {
    const command = this.#dataset.view.command.replace(/\.jsonl$/, form.elements.suffix.value);
    setChildren(
      getElement("export-command"),
      createElement("p.muted", {}, COMMAND_CAPTION),
      createCommandBox(command),
    );
  }

  async #downloadDataset() {
    errorElement.hidden = true;
    const dataset = this.#dataset;
    const query = { suffix: form.elements.suffix.value, revision: dataset.view.revision };
    try {
      const response = await dataset.sendRequest(() =>
        this.#runner.run(`${dataset.path}/export`, { query }),
      );
      if (response)
        saveFile(await response.blob(), response.headers.get("Content-Disposition").split('"')[1]);
    } catch (error) {
      Object.assign(errorElement, { textContent: error.message, hidden: false });
      if (error.status === 409) await this.refresh();
    }
  }
}
