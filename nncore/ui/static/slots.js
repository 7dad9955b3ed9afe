// <lab-slot name="..."> shows the latest HTML or Plotly figure that Python sent under that name.
const contents = new Map();
let plotly;

export function fill(slots) {
  for (const [name, content] of Object.entries(slots)) {
    contents.set(name, content);
    document.querySelectorAll(`lab-slot[name="${name}"]`).forEach((slot) => slot.paint());
  }
}

function loadPlotly() {
  return (plotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: "lab/plotly.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => (plotly = null);
    document.head.append(script);
  }));
}

class Slot extends HTMLElement {
  connectedCallback() {
    this.paint();
  }

  disconnectedCallback() {
    this.forgetChart();
  }

  forgetChart() {
    if (!this.resizes) return;
    this.resizes.disconnect();
    this.resizes = null;
    window.Plotly.purge(this.firstChild);
  }

  paint() {
    const content = contents.get(this.getAttribute("name"));
    if (typeof content === "string") {
      this.forgetChart();
      this.innerHTML = content;
    } else if (content && !this.waiting) {
      // Only the newest figure is drawn, and in a task of its own, so that answers never queue behind it.
      this.waiting = true;
      loadPlotly().then((Plotly) => setTimeout(() => this.plot(Plotly)));
    }
  }

  plot(Plotly) {
    this.waiting = false;
    const { data, layout } = structuredClone(contents.get(this.getAttribute("name")));
    if (!data || !this.clientWidth) return;
    if (!this.resizes) this.replaceChildren(document.createElement("div"));
    const chart = this.firstChild;
    const { color, fontFamily } = getComputedStyle(this);
    const paper = getComputedStyle(this.closest(".stApp") ?? document.body).backgroundColor;
    const look = {
      width: this.clientWidth,
      height: this.clientHeight,
      font: { color, family: fontFamily, size: 13 },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      modebar: { bgcolor: paper, color: "#888", activecolor: color },
      ...(matchMedia("(pointer: coarse)").matches && { dragmode: false }), // A finger scrolls the page.
    };
    Plotly.react(chart, data, { ...look, ...layout }, {
      displaylogo: false,
      showTips: false,
      modeBarButtons: [["toImage", "autoScale2d"]],
      toImageButtonOptions: { filename: this.getAttribute("name"), scale: 2 },
    });
    if (this.resizes) return;
    this.resizes = new ResizeObserver(() => this.clientWidth !== chart.layout.width && this.paint());
    this.resizes.observe(this);
    if (this.hasAttribute("clickable")) chart.on("plotly_click", ({ points: [p] }) => this.closest(".lab").tell([p.x, p.y]));
  }
}

customElements.define("lab-slot", Slot);

// Streamlit restyles its root element when the theme changes.
new MutationObserver(() => document.querySelectorAll("lab-slot.chart").forEach((slot) => slot.paint())).observe(
  document.querySelector(".stApp"),
  { attributeFilter: ["class"] },
);
