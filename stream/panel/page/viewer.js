const SAMPLE_S = 0.5;
const FRAME_SIDE = 360;
const MOST_FRAMES_WAITING = 4;

const element = (id) => document.getElementById(id);
const [advert, camera] = [element("advert"), element("camera")];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const leaving = new AbortController();

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  element("trouble").textContent = "";
  element(id).focus();
}

async function call(path, options = {}) {
  const response = await fetch(location.pathname + path, { signal: leaving.signal, ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { isFinal: response.status < 500 });
}

async function tell(viewing, event) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(event) };
  return (await call(`/viewings/${viewing}`, options)).json();
}

function takeFrame() {
  const canvas = document.createElement("canvas");
  const scale = Math.min(1, FRAME_SIDE / Math.min(camera.videoWidth, camera.videoHeight));
  [canvas.width, canvas.height] = [camera.videoWidth * scale, camera.videoHeight * scale];
  canvas.getContext("2d").drawImage(camera, 0, 0, canvas.width, canvas.height);
  return { data: canvas.toDataURL("image/jpeg", 0.8).split(",")[1] };
}

// Plays the advert to its end or to a switch, and answers whether it was switched.
async function watch(viewing) {
  URL.revokeObjectURL(advert.src);
  advert.src = URL.createObjectURL(await (await call(`/viewings/${viewing}/advert`)).blob());
  show("watching");
  // Some browsers play sound only at a tap of their own.
  advert.play().catch(() => (advert.controls = true));

  let last = { sample: -1 };
  let [switched, waiting, failure] = [false, 0, null];
  let sending = Promise.resolve(); // One at a time, so that frames stay in order.
  while (!advert.ended && !switched && !failure) {
    leaving.signal.throwIfAborted();
    if (advert.error) throw new Error("this browser cannot play the advert");
    const sample = Math.floor(advert.currentTime / SAMPLE_S);
    const isWatching = !advert.paused && !document.hidden && camera.videoWidth;
    if (isWatching && sample > last.sample && waiting < MOST_FRAMES_WAITING) {
      const previous_frame = last.sample === sample - 1 ? last.frame : undefined;
      last = { sample, frame: takeFrame() };
      const event = { offset_s: sample * SAMPLE_S, frame: last.frame, previous_frame };
      waiting += 1;
      sending = sending
        .then(async () => (switched = (await tell(viewing, event)).switch))
        .catch((error) => (failure ??= error.isFinal ? error : null)) // A frame that is lost leaves only a gap.
        .finally(() => (waiting -= 1));
    }
    await pause(25);
  }
  advert.pause();
  await sending;
  if (failure) throw failure;
  return switched;
}

async function askRating(viewing, switched) {
  element("switched").hidden = !switched;
  show("rating");
  for (;;) {
    const rating = await new Promise((resolve) => {
      element("stars").onsubmit = (event) => {
        event.preventDefault();
        resolve(Number(event.submitter.value));
      };
    });
    try {
      return await tell(viewing, rating ? { rating } : { ended: true });
    } catch (error) {
      if (error.isFinal) throw error;
      element("trouble").textContent = "Your answer did not arrive. Please give it again.";
    }
  }
}

async function takePart() {
  if (!navigator.mediaDevices) throw new Error("a camera works only on an https address");
  camera.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } });
  await call("/consent", { method: "POST" });
  await camera.play();
  for (let next; (next = await (await call("/viewings", { method: "POST" })).json()); ) {
    await askRating(next.viewing, await watch(next.viewing));
  }
  show("finished");
}

function stop() {
  advert.pause();
  camera.srcObject?.getTracks().forEach((track) => track.stop());
}

element("agree").onclick = async () => {
  element("agree").disabled = true;
  try {
    await takePart();
  } catch (error) {
    if (leaving.signal.aborted) return;
    show("consent");
    element("trouble").textContent = `We had to stop: ${error.message}`;
    element("agree").disabled = false;
  } finally {
    stop();
  }
};

element("withdraw").onclick = async () => {
  if (!confirm("Erase your ratings and viewings? This link will stop working.")) return;
  leaving.abort();
  stop();
  try {
    await call("/withdrawal", { method: "POST", signal: null });
    element("footer").hidden = true;
    show("withdrawn");
  } catch (error) {
    element("trouble").textContent = `Your camera is off, but nothing is erased yet: ${error.message}`;
  }
};
