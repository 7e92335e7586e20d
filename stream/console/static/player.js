// Plays any video as a run of short clips, which the server converts on demand. While paused, it shows the very
// frame that the model saw. A position counts seconds from the start of the timeline.
const player = document.querySelector("#player:has(video)");
if (player) start();

function start() {
  const [still, video, slider, playhead, playButton, boxButton, readout, similar, status] = [
    "img", "video", ".timeline", ".playhead", "[data-play]", "[data-box]", "[data-readout]", "[data-similar]",
    "#media-status",
  ].map((selector) => player.querySelector(selector));
  const bars = [...slider.querySelectorAll("[data-score]")];
  const clipSeconds = Number(player.dataset.clipSeconds);
  let length = 0;
  const reels = JSON.parse(player.dataset.reels).map(([item, from, to]) => {
    const offset = length - from;
    length += to - from;
    return { item, to, offset };
  });
  let position = Number(player.dataset.position);
  let playing = false;
  let turn = 0;
  let shown, upcoming, stillTimer;

  function momentAt(where) {
    const reel = reels.find((each) => where < each.to + each.offset - 0.001) ?? reels.at(-1);
    return { reel, second: Math.floor(where - reel.offset + 0.001) };
  }

  function clock(seconds) {
    return new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19).replace(/^0/, "");
  }

  function showPosition() {
    const { reel, second } = momentAt(position);
    const bar = bars.findLast((each) => each.x.baseVal.value - each.width.baseVal.value / 15 <= position);
    const scored = bar && position < bar.x.baseVal.value + bar.width.baseVal.value * 1.05;
    const words = `${clock(position - reels[0].offset)}, ${scored ? `score ${bar.dataset.score}` : "not scored"}`;
    playhead.x1.baseVal.value = playhead.x2.baseVal.value = position;
    slider.ariaValueNow = Math.floor(position);
    slider.ariaValueText = readout.textContent = words;
    similar.search = new URLSearchParams({ like: reel.item, t: second });
  }

  function stillAddress() {
    const { reel, second } = momentAt(Math.min(position, Math.max(0, Math.round(length) - 1)));
    return `/items/${reel.item}/picture?place=${second}&side=1280`;
  }

  function showStill() {
    boxButton.ariaPressed = "false";
    still.src = stillAddress();
    still.decode().then(() => playing || reveal(still), () => {});
  }

  function reveal(element) {
    still.hidden = element !== still;
    video.hidden = element !== video;
  }

  function clipAt(where) {
    const { reel, second } = momentAt(where);
    const address = `/items/${reel.item}/clip?start=${second}`;
    if (upcoming?.address === address) return upcoming;
    const data = fetch(address).then(async (answer) => {
      if (!answer.ok) throw new Error((await answer.json()).detail);
      return answer.blob();
    });
    data.catch(() => {}); // It is reported if its turn comes.
    return { address, data, from: second + reel.offset, to: Math.min(second + clipSeconds, reel.to) + reel.offset };
  }

  async function play() {
    const ours = ++turn;
    setPlaying(true);
    try {
      if (!(shown?.from <= position && position < shown.to)) {
        const clip = clipAt(position);
        status.textContent = "Preparing the video…";
        const data = await clip.data;
        if (ours !== turn) return;
        URL.revokeObjectURL(video.src);
        video.src = URL.createObjectURL(data);
        shown = clip;
        upcoming = clip.to < length - 0.001 ? clipAt(clip.to) : undefined;
      }
      video.currentTime = position - shown.from;
      await video.play();
      status.textContent = "";
      reveal(video);
    } catch (error) {
      if (ours !== turn) return;
      pause();
      status.textContent = `Cannot play: ${error.message}.`;
    }
  }

  function pause() {
    turn++;
    video.pause();
    setPlaying(false);
    status.textContent = "";
  }

  function setPlaying(now) {
    playing = now;
    playButton.firstElementChild.textContent = now ? "Pause" : "Play";
  }

  function seek(where) {
    position = Math.max(0, Math.min(where, length - 0.05));
    showPosition();
    video.pause();
    turn++;
    clearTimeout(stillTimer);
    stillTimer = setTimeout(() => (playing ? play() : showStill()), 120);
  }

  function follow() {
    if (!playing || (video.paused && !video.ended)) return;
    const over = video.ended || shown.from + video.currentTime >= shown.to;
    position = over ? shown.to : shown.from + video.currentTime;
    showPosition();
    if (!over) return;
    video.pause();
    if (position < length - 0.001) play();
    else pause();
  }

  video.addEventListener("timeupdate", () => video.ended || follow());
  video.addEventListener("ended", follow);
  playButton.addEventListener("click", () => {
    if (playing) return pause();
    if (position > length - 0.1) position = 0;
    play();
  });
  // This runs before the button's own listener, which boxes whatever the still shows.
  player.addEventListener("click", ({ target }) => {
    if (!boxButton.contains(target) || video.hidden) return;
    pause();
    still.src = stillAddress();
    boxButton.ariaPressed = "false";
    reveal(still);
  }, { capture: true });

  function seekToPointer(event) {
    const { left, width } = slider.getBoundingClientRect();
    if (event.buttons === 1) seek(((event.clientX - left) / width) * length);
  }
  slider.addEventListener("pointerdown", seekToPointer);
  slider.addEventListener("pointermove", seekToPointer);
  slider.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -30, PageUp: 30, Home: -length, End: length };
    if (event.key === " ") playButton.click();
    else if (event.key in steps && !event.altKey) seek(Math.floor(position) + steps[event.key]);
    else return;
    event.preventDefault();
  });
  for (const link of document.querySelectorAll("[data-seek]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      seek(Number(link.dataset.seek));
      slider.focus();
    });
  }
  showPosition();
}
