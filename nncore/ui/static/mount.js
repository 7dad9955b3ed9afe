// The Streamlit component. It places HTML from Python, and passes what happens in it back.
export default function ({ data, parentElement, setTriggerValue }) {
  const { html, slots = {} } = JSON.parse(data);
  const host = parentElement.querySelector(".lab") ?? parentElement.appendChild(document.createElement("div"));
  host.className = "lab";
  const tell = (value) => setTriggerValue("event", value);
  host.tell ??= tell;
  if (!host.source) host.innerHTML = html;
  host.source = html;
  loadLab().then((lab) => lab.mounted(host, slots, tell));
}

async function loadLab() {
  if (window.top !== window) await import(new URL("lab/static/framed.js", document.baseURI));
  return import(new URL("lab/static/lab.js", document.baseURI));
}
