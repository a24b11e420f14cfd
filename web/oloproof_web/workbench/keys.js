// A key presses the control that names it in data-key. The page works without this, too.
let isLeaving = false;
addEventListener("submit", () => (isLeaving = true));
addEventListener("pageshow", () => (isLeaving = false));

addEventListener("keydown", (event) => {
  // A held or hasty key would label cases that nobody has seen.
  if (event.repeat || isLeaving || event.ctrlKey || event.metaKey || event.altKey) return;
  const isEditing = event.target.matches("input") && event.key.startsWith("Arrow");
  if (isEditing && event.target.value) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.firstChild.textContent = "Copied ";
  });
}
