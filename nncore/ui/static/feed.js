// <lab-feed bench="..." slots="..." state="..."> keeps a bench's slots up to date.
import { Channel } from "./channel.js";

class Feed extends HTMLElement {
  connectedCallback() {
    const bench = this.getAttribute("bench");
    const { signal } = (this.listeners = new AbortController());
    this.channel = new Channel("feed", bench, () => ({ slots: this.getAttribute("slots").split(" ") }), {
      poll: true,
      replied: ({ slots, state }) => {
        if (slots.network) document.dispatchEvent(new Event("lab-network"));
        // The buttons are Streamlit's, so it must hear when a run ends by itself.
        const buttons = document.querySelector(`[data-bench="${bench}"]`);
        if (buttons && buttons.dataset.state !== state && buttons.told !== state) buttons.closest(".lab").tell((buttons.told = state));
      },
    });
    this.channel.listen(document, ["check"], signal);
    document.addEventListener("lab-rerun", () => this.channel.ask(), { signal });
  }

  disconnectedCallback() {
    this.listeners.abort();
    this.channel.end();
  }
}

customElements.define("lab-feed", Feed);
