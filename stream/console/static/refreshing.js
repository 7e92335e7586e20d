// Keeps the overview's figures current, and says so when it cannot.
const wanted = document.querySelector("#refreshing");
const warning = Object.assign(document.createElement("p"), { className: "banner bad", role: "alert" });
warning.textContent = "The console does not answer, or your login has ended. These figures are no longer current.";

async function refresh() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  if (!answer.ok) throw new Error(answer.statusText);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  for (const part of document.querySelectorAll("[data-refreshed]:not(:has(:focus-visible))")) {
    part.replaceWith(fresh.getElementById(part.id));
  }
  warning.remove();
}

async function tick() {
  if (wanted.checked && !document.hidden) {
    await refresh().catch(() => warning.isConnected || document.querySelector("main").prepend(warning));
  }
  setTimeout(tick, 10_000);
}

setTimeout(tick, 2_000);
