// The client of one generated dataset.

import { getJson, postJson } from "./api.js";

export class DatasetClient {
  /** `request` is the body that generated `view`, which holds the latest counts. */
  constructor(request, view) {
    this.request = request;
    this.view = view;
  }

  get path() {
    return `/api/datasets/${this.view.id}`;
  }

  fetchView = () => this.sendRequest(() => getJson(this.path));
  fetchRows = (query) => this.sendRequest(() => getJson(`${this.path}/rows`, query));
  saveReview = (review) => this.sendRequest(() => postJson(`${this.path}/review`, review));

  /** Call `send`. If the server has dropped the dataset, as at a restart, restore it and retry. */
  async sendRequest(send) {
    try {
      return await send();
    } catch (error) {
      if (error.status !== 404) throw error;
      const { id } = await postJson("/api/datasets", this.request);
      if (id !== this.view.id) throw error;
      return send();
    }
  }
}
