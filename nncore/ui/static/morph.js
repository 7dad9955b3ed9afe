// Makes an element hold new HTML by changing only what differs. Replacing it all would lose the focus,
// half-typed text, and any click that a new frame interrupts.
const template = document.createElement("template");

export function morph(element, html) {
  template.innerHTML = html;
  morphChildren(element, template.content);
}

// Returns a function for after a morph. If the focused control has gone, is disabled or now does something else,
// it gives the keyboard to the same control in its new place or, failing that, to the nearest one.
export function rememberFocus() {
  const focused = document.activeElement;
  const part = focused?.closest("lab-part");
  if (!part) return () => {};
  const before = purpose(focused);
  return () => {
    const usable = focused.isConnected && !focused.disabled;
    if (usable && purpose(focused) === before) return;
    let next = controlsIn(part).find((control) => purpose(control) === before) ?? (usable && focused);
    // A control that was pressed for the last time hands over to one that does no harm if pressed again.
    for (let around = part; !next && around; around = around.parentElement) {
      next = around.matches("[tabindex]") ? around : around.querySelector("[tabindex], select");
    }
    next?.focus({ preventScroll: true });
  };
}

const controlsIn = (element) => [...element.querySelectorAll(":is(button, select, input):enabled")];
const purpose = ({ dataset, ariaLabel, textContent }) => `${dataset.action} ${ariaLabel ?? textContent}`;

function morphChildren(present, wanted) {
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, index) => {
    const old = present.childNodes[index];
    if (!old) present.append(node);
    else if (old.nodeName !== node.nodeName || identity(old) !== identity(node)) old.replaceWith(node);
    else if (node.nodeType !== Node.ELEMENT_NODE) old.nodeValue === node.nodeValue || (old.nodeValue = node.nodeValue);
    else morphElement(old, node);
  });
  while (present.childNodes.length > nodes.length) present.lastChild.remove();
}

const identity = (node) => node.getAttribute?.("name") ?? node.dataset?.station;

function morphElement(old, node) {
  const value = node.value;
  for (const { name } of [...old.attributes]) node.hasAttribute(name) || old.removeAttribute(name);
  for (const { name, value } of node.attributes) old.getAttribute(name) === value || old.setAttribute(name, value);
  if (!old.localName.startsWith("lab-")) morphChildren(old, node); // Our own elements look after their contents.
  if (old.matches("input, select") && !old.unsent && old.value !== value) old.value = value;
}
