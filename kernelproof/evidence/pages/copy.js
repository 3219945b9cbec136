// Where a page may not write to the clipboard, the command is left selected for Ctrl-C.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches(".command button")) return;
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  button.textContent = await navigator.clipboard?.writeText(command.textContent).then(() => "Copied", () => null) ?? "Selected";
  button.addEventListener("blur", () => { button.textContent = "Copy"; }, { once: true });
});
