// Unblur a picture, box its cause, and say so when one cannot be shown.
const status = document.querySelector("#media-status");
const picture = document.querySelector("[data-boxable]");
const boxButton = document.querySelector("[data-box]");

function toggle(button) {
  button.ariaPressed = String(button.ariaPressed !== "true");
  return button.ariaPressed === "true";
}

document.querySelector("[data-unblur]")?.addEventListener("click", ({ currentTarget }) => {
  document.querySelector("#stage").classList.toggle("blurred", !toggle(currentTarget));
});

boxButton?.addEventListener("click", () => {
  const address = new URL(picture.src);
  const boxed = toggle(boxButton);
  address.searchParams.set("boxed", boxed);
  status.textContent = boxed ? "Finding the cause…" : "";
  picture.src = address;
});

async function explain(image) {
  if (!image.closest("#stage")) return image.remove();
  const answer = await fetch(image.src);
  if (!answer.ok) status.textContent = `No picture: ${(await answer.json()).detail}.`;
}

for (const image of document.images) {
  image.addEventListener("error", () => explain(image));
  if (image.complete && !image.naturalWidth && image.currentSrc) explain(image);
}

picture?.addEventListener("load", () => (status.textContent = ""));
if (boxButton?.dataset.box === "at-once") picture?.decode().then(() => boxButton.click(), () => {});
