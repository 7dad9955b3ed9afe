// Entry point of the glue: it defines the custom elements, and takes what Streamlit's script has drawn.
import "./clicks.js";
import { pageMounted } from "./live.js";
import { morph } from "./morph.js";
import "./pad.js";
import { fill } from "./slots.js";
import "./upload.js";

const QUIET_TICKS = 3; // Tenths of a second. Streamlit also looks idle for a moment before and between its runs.
let quietTicks = 0;
let waiting;
for (const name of ["pointerdown", "click", "keydown"]) addEventListener(name, () => (quietTicks = 0), true);

// A request to draw the page again ends the run of the script that is under way, and names the page that is
// in view. So it waits its turn: otherwise it would swallow a click, or undo a move to another page.
function refreshWhenQuiet(tell, revision) {
  clearInterval(waiting);
  quietTicks = 0;
  waiting = setInterval(() => {
    quietTicks = document.querySelector(".stApp").dataset.testScriptState === "notRunning" ? quietTicks + 1 : 0;
    if (quietTicks <= QUIET_TICKS) return;
    clearInterval(waiting);
    if (revision > document.querySelector("[data-revision]")?.dataset.revision) tell(revision);
  }, 100);
}

export function mounted(host, slots, tell) {
  morph(host, host.source);
  host.tell = host.querySelector("[data-revision]") ? (revision) => refreshWhenQuiet(tell, revision) : tell;
  fill(slots);
  if (host.querySelector("lab-part")) pageMounted();
}
