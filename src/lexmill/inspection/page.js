// Shows a token's title at once, on focus too. Each sample is one tab stop; arrows move within it.
const tip = document.getElementById("tip");
const MARGIN = 8;
// In pixels, a little more than the width of a space.
const SPACE = 10;
// More tokens than two lines hold.
const NEARBY = 1000;
const MARK = /(‹[0-9A-F ]+›|\\(?:r|x\w{2}|u\w{4}|U\w{8}))/;
// A token that shares a cluster is drawn in several elements. Each of them maps to them all.
const elementsOf = new Map();
let described = null;
// Where the mouse last was, and that place again while the details are for what it points at.
let mouse = null;
let pointed = null;

function describe(token, point = null) {
  for (const element of elementsOf.get(described) ?? []) element.classList.remove("described");
  described?.removeAttribute("aria-describedby");
  described = token;
  pointed = point;
  if (token) {
    for (const element of elementsOf.get(token)) element.classList.add("described");
    token.setAttribute("aria-describedby", tip.id);
    tip.replaceChildren(...token.dataset.title.split("\n").map(lineOfDetails));
  }
  placeTip();
}

// Marks are isolated, or Arabic letters beside them would reorder their digits.
function lineOfDetails(text) {
  const make = (tag, ...children) => {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  };
  const parts = text.split(MARK).map((part, index) => (index % 2 ? make("bdi", part) : part));
  return make("div", make("bdi", ...parts));
}

const middle = (box) => (box.top + box.bottom) / 2;
const centre = (box) => (box.left + box.right) / 2;
const least = (items, measure) => items.reduce((a, b) => (measure(b) < measure(a) ? b : a));
// At a line's end or a change of direction, a token's first space lies apart from its letters.
const mainBox = (boxes) => (boxes[0].width < SPACE && boxes[1]?.width ? boxes[1] : boxes[0]);

// Beside a line of the token that is in sight, or nowhere if there is none.
function placeTip() {
  tip.hidden = true;
  if (!described) return;
  const frame = described.closest(".sample").getBoundingClientRect();
  const inSight = (box) =>
    Math.max(frame.top, 0) < middle(box) && middle(box) < Math.min(frame.bottom, innerHeight);
  const boxes = [...described.getClientRects()].filter(inSight);
  if (!boxes.length) return;
  const box = pointed ? least(boxes, (b) => Math.abs(middle(b) - pointed.y)) : mainBox(boxes);
  tip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tip;
  const left = pointed ? Math.max(box.left, Math.min(pointed.x, box.right) - width / 2) : box.left;
  const lastLeft = document.documentElement.clientWidth - width - MARGIN;
  const fitsBelow = box.bottom + MARGIN + height < innerHeight;
  tip.style.left = `${Math.max(Math.min(left, lastLeft), 0)}px`;
  tip.style.top = `${Math.max(fitsBelow ? box.bottom + MARGIN : box.top - MARGIN - height, 0)}px`;
}

// The tokens as the screen has them: line by line, each from left to right.
function linesOf(tokens) {
  const lines = [];
  for (const token of tokens) {
    const box = mainBox([...token.getClientRects()]);
    const last = lines.at(-1)?.[0].box;
    if (!last || Math.abs(middle(box) - middle(last)) > MARGIN) lines.push([]);
    lines.at(-1).push({ token, box });
  }
  return lines.map((line) => line.sort((a, b) => centre(a.box) - centre(b.box)));
}

function neighbour(tokens, token, key) {
  const at = tokens.indexOf(token);
  const lines = linesOf(tokens.slice(Math.max(at - NEARBY, 0), at + NEARBY));
  const row = lines.findIndex((line) => line.some((entry) => entry.token === token));
  const column = lines[row].findIndex((entry) => entry.token === token);
  const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  if (key === "ArrowUp" || key === "ArrowDown") {
    const distance = ({ box }) => Math.abs(centre(box) - centre(lines[row][column].box));
    return lines[row + step] && least(lines[row + step], distance).token;
  }
  if (lines[row][column + step]) return lines[row][column + step].token;
  // The sample's first line decides which key leads down. Were it each line's own direction,
  // one key would go back and forth between two lines that differ.
  const onward = tokens[0].matches(".lm-rtl") ? -step : step;
  return lines[row + onward]?.at(step > 0 ? 0 : -1).token;
}

for (const sample of document.querySelectorAll(".sample")) {
  const tokens = [];
  for (const element of sample.querySelectorAll(".lm-token")) {
    const { title } = element;
    const first = element.matches(".lm-more") && tokens.findLast((t) => t.dataset.title === title);
    elementsOf.set(element, first ? elementsOf.get(first) : []);
    elementsOf.get(element).push(element);
    if (!first) tokens.push(element);
    element.dataset.title = title;
    element.removeAttribute("title");
    element.tabIndex = element === tokens[0] ? 0 : -1;
  }
  let stop = tokens[0];
  sample.addEventListener("focusin", ({ target }) => {
    if (!elementsOf.has(target)) return;
    stop.tabIndex = -1;
    stop = elementsOf.get(target)[0];
    stop.tabIndex = 0;
    describe(target, target.matches(":focus-visible") ? null : mouse);
  });
  sample.addEventListener("focusout", () => describe(null));
  sample.addEventListener("keydown", (event) => {
    const { key } = event;
    if (!stop || event.altKey || event.metaKey || !/^(Arrow|Home|End)/.test(key)) return;
    event.preventDefault();
    const ends = { Home: tokens[0], End: tokens.at(-1) };
    const token = ends[key] ?? neighbour(tokens, stop, key) ?? stop;
    token.focus({ preventScroll: true });
    token.scrollIntoView({ block: "nearest" });
    describe(token);
  });
}

// Not mouseover, which also comes when the text scrolls under a mouse that rests.
addEventListener("mousemove", ({ target, clientX: x, clientY: y }) => {
  if (mouse?.x === x && mouse.y === y) return;
  mouse = { x, y };
  if (target.closest?.(".lm-token")) {
    describe(target.closest(".lm-token"), mouse);
  } else {
    describe(document.querySelector(".lm-token:focus-visible"));
  }
});
addEventListener("keydown", ({ key }) => key === "Escape" && describe(null));
addEventListener("scroll", placeTip, true);
addEventListener("resize", placeTip);
