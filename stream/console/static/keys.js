// A key presses or focuses the element whose data-key it is.
const wanted = document.querySelector("#use-keys");

function show() {
  document.body.classList.toggle("no-keys", !wanted.checked);
}

wanted.checked = localStorage.getItem("keys") !== "off";
wanted.addEventListener("change", () => {
  localStorage.setItem("keys", wanted.checked ? "on" : "off");
  show();
});
show();

for (const element of document.querySelectorAll("[data-key]")) {
  element.setAttribute("aria-keyshortcuts", element.dataset.key);
  element.querySelector("kbd")?.setAttribute("aria-hidden", "true");
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=checkbox], [type=file]), select, textarea")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.dataset.key === "m")) {
      document.querySelector("main").focus({ preventScroll: true });
    }
    return;
  }
  // A key that is held down must not answer one question after another.
  if (!wanted.checked || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (target) {
    event.preventDefault();
    if (target.matches("input")) target.focus();
    else target.click();
  } else if (event.key === "/") {
    event.preventDefault();
    location.assign("/search");
  }
});
