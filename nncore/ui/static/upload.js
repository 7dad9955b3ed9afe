// <lab-upload> sends the files that are chosen or dropped on it, and then tells Python their names and tokens.
import { send } from "./live.js";

class Upload extends HTMLElement {
  constructor() {
    super();
    this.addEventListener("change", ({ target }) => this.takeFrom(target));
    this.addEventListener("dragover", (event) => event.preventDefault());
    this.addEventListener("drop", (event) => {
      event.preventDefault();
      this.upload([...event.dataTransfer.files]);
    });
  }

  // The picker is on the page before this script has arrived, so a file may have been chosen already.
  connectedCallback() {
    const input = this.querySelector("input");
    if (input?.files.length) this.takeFrom(input);
  }

  takeFrom(input) {
    const files = [...input.files];
    input.value = ""; // So that the same file can be chosen again.
    this.upload(files);
  }

  async upload(files) {
    const status = this.querySelector("output");
    const received = [];
    try {
      for (const file of this.querySelector("input").multiple ? files : files.slice(0, 1)) {
        status.textContent = `Sending ${file.name}…`;
        const query = new URLSearchParams({ size: file.size, ...(this.hasAttribute("workspace") && { workspace: 1 }) });
        // Asked first, because a browser does not read an answer that comes before it has sent the whole file.
        await put(`lab/upload?${query}&ask`);
        received.push([file.name, await put(`lab/upload?${query}`, file)]);
      }
      status.textContent = "";
    } catch (error) {
      status.textContent = error.refusal ?? "The file could not be sent; please try again.";
      return;
    }
    if (!received.length) return;
    if (this.dataset.action) send(this, JSON.stringify(received[0]));
    else this.closest(".lab").tell(received);
  }
}

async function put(address, body) {
  const response = await fetch(address, { method: "PUT", body });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(text), { refusal: text });
  return text;
}

customElements.define("lab-upload", Upload);
