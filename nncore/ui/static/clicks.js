// The second click of a double click would land on whatever has taken the button's place, or do the thing twice.
// Only buttons that are meant to be pressed again and again get it.
addEventListener("click", (event) => {
  const button = event.target.closest?.(".stButton button, .lab button");
  if (button && event.detail > 1 && !button.closest('.repeats, [class*="st-key-repeats"]')) event.stopImmediatePropagation();
}, true);

document.addEventListener("click", async ({ target }) => {
  if (target.matches?.("[data-copy]")) {
    const source = target.parentElement.querySelector("input, textarea");
    source.select();
    // The clipboard is only offered to pages on localhost or HTTPS.
    await (navigator.clipboard?.writeText(source.value) ?? document.execCommand("copy"));
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  // A prediction's buttons give way to its answer. The keyboard stays with the question, and a screen reader reads on.
  const question = target.closest?.(".st-key-question:has(button:focus)");
  if (question) Object.assign(question, { tabIndex: -1, ariaLive: "polite" }).focus({ preventScroll: true });
  // A lesson's next view takes the place of this one, and is read from the top.
  if (target.closest?.('[class*="st-key-next-"] button')) document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
  // On a phone, Streamlit leaves its menu of pages open over the page that was chosen.
  if (target.closest?.('[data-testid="stSidebarNavLink"]')) {
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  }
});
