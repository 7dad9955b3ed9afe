// Makes an element hold new HTML by changing only what differs. Replacing it all would lose the focus,
// half-typed text, and any click that a new frame interrupts.
const template = document.createElement("template");

export function morph(element, html) {
  template.innerHTML = html;
  morphChildren(element, template.content);
}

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
