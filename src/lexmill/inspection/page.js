// Shows a token's title at once, on focus too. Each sample is one tab stop; arrows move within it.
const tip = document.getElementById("tip");
const MARGIN = 8;
let described = null;

function describe(token) {
  described?.removeAttribute("aria-describedby");
  described = token;
  tip.hidden = !token;
  if (!token) return;
  token.setAttribute("aria-describedby", tip.id);
  tip.textContent = token.dataset.title;
  tip.style.left = 0;
  const box = token.getClientRects()[0];
  const lastLeft = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  const fitsBelow = box.bottom + MARGIN + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(Math.min(box.left, lastLeft), 0)}px`;
  tip.style.top = `${fitsBelow ? box.bottom + MARGIN : box.top - MARGIN - tip.offsetHeight}px`;
}

for (const sample of document.querySelectorAll(".sample")) {
  const tokens = [...sample.querySelectorAll(".lm-token")];
  let stop = tokens[0];
  for (const token of tokens) {
    token.dataset.title = token.title;
    token.removeAttribute("title");
    token.tabIndex = token === stop ? 0 : -1;
  }
  sample.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".lm-token")) return;
    stop.tabIndex = -1;
    stop = target;
    stop.tabIndex = 0;
    describe(stop);
  });
  sample.addEventListener("focusout", () => describe(null));
  sample.addEventListener("keydown", (event) => {
    const at = tokens.indexOf(stop);
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: tokens.length - 1 };
    if (event.key === "Escape") describe(null);
    if (event.key in moves && !event.altKey) {
      event.preventDefault();
      tokens[moves[event.key]]?.focus();
    }
  });
}
addEventListener("mouseover", ({ target }) => describe(target.closest(".lm-token")));
addEventListener("scroll", () => describe(described), true);
