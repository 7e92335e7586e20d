// Small conveniences of forms.
function each(selector, event, listener) {
  for (const element of document.querySelectorAll(selector)) {
    element.addEventListener(event, (happened) => listener(element, happened));
  }
}

each("[data-confirm]", "click", (button, click) => confirm(button.dataset.confirm) || click.preventDefault());
each("[data-submit]", "change", (input) => input.form.requestSubmit());
document.querySelector("[data-select]")?.select();

for (const element of document.querySelectorAll("[data-zone]")) {
  element[element.matches("input") ? "value" : "textContent"] = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// Words selected in the text fill the corrections that are open.
const text = document.querySelector("#text");
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (selection.isCollapsed || !text?.contains(selection.anchorNode) || !text.contains(selection.focusNode)) return;
  const selected = selection.getRangeAt(0);
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  for (const form of document.querySelectorAll("details[open] form:has([name=words]), [data-addition] form")) {
    form.elements.words.value = selected.toString().trim().replace(/\s+/g, " ");
    form.elements.near.value = [...before.toString()].length;
  }
});

// A long text opens at its first mark.
const mark = document.querySelector(".text mark");
const box = mark?.closest(".text");
box?.scrollTo(0, mark.getBoundingClientRect().top - box.getBoundingClientRect().top - 100);
