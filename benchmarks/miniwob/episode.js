// Added to each task's page. It starts one seeded episode with no timer, hides the scoreboard, and lets no second begin.
addEventListener("load", () => {
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.countdownTimer = () => {};
  Math.seedrandom(Number(new URLSearchParams(location.search).get("seed")));
  core.startEpisodeReal();
  core.startEpisode = () => {};
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
});
