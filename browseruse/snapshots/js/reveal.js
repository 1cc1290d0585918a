// Scrolls a numbered element into view, and waits until the page has been painted there.
async (api, index) => {
  const element = api.elementOf(index);
  element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await api.parts.nextFrame();
  await api.parts.nextFrame();
}
