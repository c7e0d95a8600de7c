// Conveniences only: every page works without them.

// A receipt turns into its feedback. Asking slows down, to spare a server in a rush.
const waiting = document.querySelector("[data-state]");
if (waiting) {
  const ask = async (pause) => {
    const state = await fetch(waiting.dataset.state).then((r) => r.json()).catch(() => null);
    if (state && !state.waiting) location.reload();
    else setTimeout(ask, pause, Math.min(pause * 1.3, 5000));
  };
  setTimeout(ask, 100, 100);
}

for (const input of document.querySelectorAll(".drop input")) {
  const zone = input.closest(".drop");
  for (const name of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(name, () => zone.classList.toggle("over", name === "dragenter"));
  }
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const limit = Number(input.dataset.limit);
    input.setCustomValidity(size > limit ? `That is larger than ${limit / 1e6} MB.` : "");
    input.reportValidity();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.control?.type === "text") target.control.focus();
  else target.click();
});
