// Files dropped anywhere on the page wait in the form, so that a title and a date can go with them.
const form = document.querySelector("#sending");
if (form) start();

function start() {
  const chooser = form.querySelector("[type=file]");
  const chosen = form.querySelector("[data-chosen]");
  const invitation = [...chosen.childNodes];
  const receipts = form.querySelector(".receipts");
  const { title, feed, day, time } = form.elements;
  let files = [];
  let sending = 0;

  function choose(these) {
    files = [...these];
    const names = files.slice(0, 3).map((file) => file.name).join(", ");
    const more = files.length > 3 ? ` and ${files.length - 3} more` : "";
    chosen.replaceChildren(...(files.length ? [`Ready to send: ${names}${more}`] : invitation));
  }

  function say(line, file, mood, words) {
    line.className = `state ${mood}`;
    line.textContent = `${file.name}: ${words} `;
  }

  async function send(file, about, line) {
    say(line, file, "", "sending…");
    const query = new URLSearchParams({ ...about, name: file.name });
    const answer = await fetch(`/api/files?${query}`, { method: "POST", body: file });
    if (answer.status === 413) throw new Error("it is too large");
    const { items, detail } = await answer.json();
    if (!answer.ok) throw new Error(detail);
    const rejected = items.filter((item) => item.status === "rejected");
    const trouble = rejected.length ? `, ${rejected.length} rejected (${rejected[0].reason})` : "";
    say(line, file, trouble ? "bad" : "good", `${items.length - rejected.length} accepted${trouble}.`);
    if (items.length) {
      line.append(Object.assign(document.createElement("a"), { href: `/items/${items[0].item}`, textContent: "Open" }));
    }
  }

  chooser.addEventListener("change", () => choose(chooser.files));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (event.dataTransfer.files.length) {
      event.preventDefault();
      choose([...files, ...event.dataTransfer.files]);
      title.focus();
    }
    form.classList.remove("dragging");
  });
  time.addEventListener("change", () => (day.required = Boolean(time.value)));
  addEventListener("beforeunload", (event) => sending && event.preventDefault());

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!files.length) return chooser.click();
    const about = { feed: feed.value.trim(), time_zone: form.querySelector("[data-zone]").textContent };
    if (title.value.trim()) about.title = title.value.trim();
    if (day.value) about.at = `${day.value} ${time.value}`.trim();
    const batch = files;
    choose([]);
    chooser.value = "";
    sending++;
    for (const file of batch) {
      const line = receipts.appendChild(document.createElement("li"));
      await send(file, about, line).catch((error) => say(line, file, "bad", `not sent: ${error.message}.`));
    }
    sending--;
  });
}
