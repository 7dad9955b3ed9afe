// Runs before Streamlit's own script, which would leave the page blank in Safari before 18.4, and so on many iPhones.

// Safari 17 to 18.3 lack this one method.
const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
if (!iterators.toArray) {
  const toArray = function () {
    return [...this];
  };
  Object.defineProperty(iterators, "toArray", { value: toArray, writable: true, configurable: true });
}

// Still older browsers lack the regular expressions that Streamlit uses. The class's pad does not need them.
if (!("unicodeSets" in RegExp.prototype)) {
  addEventListener("DOMContentLoaded", () => {
    document.body.innerHTML = `<div style="max-width: 30rem; margin: 2rem auto; padding: 1rem; font: 1.1rem/1.4 system-ui">
      <p>This browser is too old for Digit Lab. Please update it. An iPhone or iPad needs iOS 17 or later.</p>
      <p>You can still <a href="join">join a class and draw</a>.</p></div>`;
  });
}
