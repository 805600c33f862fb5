// Shows a photo large. Without a script, its link opens the file.
"use strict";

{
  const SWIPE_PIXELS = 50;
  const box = document.querySelector(".lightbox");
  const photos = [...document.querySelectorAll(".gallery a")];
  let current = 0;
  let touchedAt = 0;

  const show = (index) => {
    current = (index + photos.length) % photos.length;
    const { src, alt } = photos[current].firstElementChild;
    Object.assign(box.querySelector("img"), { src, alt });
    box.querySelector("figcaption").textContent = alt;
  };

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-lightbox]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(photos.findIndex((photo) => photo.href === link.href));
    box.showModal();
  });
  box.addEventListener("click", ({ target }) => {
    if (target.dataset.step) show(current + Number(target.dataset.step));
    else if (target === box || "close" in target.dataset) box.close();
  });
  box.addEventListener("keydown", ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) show(current + step);
  });
  box.addEventListener("touchstart", (event) => (touchedAt = event.changedTouches[0].clientX), { passive: true });
  box.addEventListener("touchend", (event) => {
    const moved = event.changedTouches[0].clientX - touchedAt;
    if (Math.abs(moved) > SWIPE_PIXELS) show(current - Math.sign(moved));
  });
}
