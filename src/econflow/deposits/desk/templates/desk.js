// The desk's keys and small comforts. Every form works without them.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const one = (id) => document.getElementById(id);
  const ITEM = ".case, [data-item]", items = all(ITEM), ticks = all("[form=many]");
  const current = () => document.activeElement.closest(ITEM);
  const ticked = () => ticks.filter((tick) => tick.checked).length;

  function count() {
    if (one("ticked")) one("ticked").textContent = ticked();
  }
  function tickAll() {
    const wanted = ticked() < ticks.length;
    for (const tick of ticks) tick.checked = wanted;
    count();
  }
  function move(step) {
    const item = items[Math.max(0, Math.min(items.length - 1, items.indexOf(current()) + step))];
    item?.focus({ preventScroll: true });
    item?.scrollIntoView({ block: "nearest" });
  }
  function disarm() {
    for (const button of all(".decide .armed")) button.classList.remove("armed");
  }
  // A key only chooses the decision. Enter in the note makes it.
  function arm(decision) {
    if (!ticked() && !current()?.querySelector("form")) current()?.querySelector("[form=many]")?.click();
    const form = ticked() ? one("many") : current()?.querySelector("form");
    const button = form?.querySelector(`[value="${decision}"]`);
    disarm();
    button?.classList.add("armed");
    if (button) form.elements.note.focus();
  }
  const KEYS = {
    j: () => move(1),
    k: () => move(-1),
    x: () => current()?.querySelector("[form=many]")?.click(),
    a: tickAll,
    o: () => current()?.querySelector("a")?.click(),
    e: () => arm("explained"),
    c: () => arm("confirmed"),
    l: () => arm("new level"),
    u: () => one("reverse")?.click(),
    "/": () => one("search")?.select(),
  };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (key === "Escape") {
      disarm();
      (current() ?? items[0])?.focus();
    } else if (key === "Enter" && target.name === "note") {
      event.preventDefault();
      (target.form.querySelector(".armed") ?? { click: () => target.nextElementSibling.focus() }).click();
    } else if (KEYS[key] && !target.matches("input:not([type=checkbox]), select")) {
      event.preventDefault();
      KEYS[key]();
    }
  });
  addEventListener("change", count);
  addEventListener("pageshow", count);
  one("all")?.addEventListener("click", tickAll);
  one("fold")?.addEventListener("click", ({ target }) => (target.ariaExpanded = String(target.ariaExpanded !== "true")));

  // After a decision, and after Back, the work goes on at the same place in the list.
  let last = -1;
  addEventListener("focusin", () => (last = current() ? items.indexOf(current()) : last));
  addEventListener("submit", ({ target }) => target.method === "post" && sessionStorage.setItem("place", last));
  addEventListener("pagehide", () => sessionStorage.setItem(location.href, last));
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const place = Number(sessionStorage.getItem(isBack ? location.href : one("done") ? "place" : "") ?? -1);
  addEventListener("load", () => place >= 0 && items[Math.min(place, items.length - 1)]?.focus());
})();
