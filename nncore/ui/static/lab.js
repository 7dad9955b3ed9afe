// Entry point of the glue: it defines the custom elements, and takes what Streamlit's script has drawn.
import "./clicks.js";
import "./forms.js";
import { pageMounted } from "./live.js";
import { morph } from "./morph.js";
import "./pad.js";
import { fill } from "./slots.js";
import "./symbols.js";
import "./upload.js";

export function mounted(host, slots, tell) {
  morph(host, host.source);
  host.tell = tell;
  fill(slots);
  if (host.querySelector("lab-part")) pageMounted();
}
