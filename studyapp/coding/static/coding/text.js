// Draws sources as passages with their codings. JavaScript counts UTF-16 units and quotations count code points;
// this is the one module that converts.
const LANES = 6;
const codePoints = (text) => [...text].length;
const units = (text, points) => [...text].slice(0, points).join("").length;
const passageOf = new WeakMap();
const coded = new Highlight();
CSS.highlights.set("coded", coded);

export const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const clock = (seconds) => `${seconds < 0 ? "-" : ""}${Math.floor(Math.abs(seconds) / 60)}:${String(Math.floor(Math.abs(seconds) % 60)).padStart(2, "0")}`;

export class Text {
  // `chip` makes the margin's label for a coding.
  constructor(container, data, chip) {
    Object.assign(this, { container, data, chip, codes: new Map(data.codes.map((code) => [code.id, code])) });
    // Stripes need the text's layout, so they are drawn only for what is near the screen.
    this.observer = new IntersectionObserver((seen) => seen.forEach((each) => each.isIntersecting && this.stripe(passageOf.get(each.target))), { rootMargin: "600px" });
    coded.clear();
    container.replaceChildren(...data.sources.map((source) => this.drawSource(source)));
    if (!data.sources.length) container.append(make("p", {}, "There is nothing to code yet. Hold the interview, or import its transcript."));
    new Set(data.codings.flatMap((coding) => this.place(coding))).forEach((passage) => this.label(passage));
    for (const mark of data.marks) {
      const passage = data.sources.flatMap((source) => source.passages).findLast((each) => each.clock !== null && each.clock <= mark.clock);
      if (this.codes.has(mark.code)) passage?.element.firstChild.append(make("span", { className: "tag" }, `quick code: ${this.codes.get(mark.code).name}`));
    }
  }

  drawSource(source) {
    source.points = /[\ud800-\udfff]/.test(source.text) ? [...source.text] : null;
    const section = make("section", {}, make("h2", {}, source.heading));
    let question = null;
    for (const passage of source.passages) {
      if (passage.question && passage.question !== question) section.append(make("h3", { className: "note" }, passage.question));
      question = passage.question;
      Object.assign(passage, { source, codings: [], ranges: [], node: new window.Text(this.slice(source, passage.start, passage.end)) });
      const who = make("div", { className: "who" }, [passage.speaker, passage.clock == null ? "" : clock(passage.clock)].join(" ").trim());
      const words = make("p", { className: "words" }, passage.node);
      passage.element = make("div", { className: "passage" }, who, words, make("div", { className: "stripes" }), make("div", { className: "chips" }));
      passageOf.set(passage.element, passage);
      section.append(passage.element);
    }
    return section;
  }

  slice(source, start, end) {
    return source.points ? source.points.slice(start, end).join("") : source.text.slice(start, end);
  }

  passageAt(node) {
    return passageOf.get((node instanceof Element ? node : node.parentElement).closest(".passage"));
  }

  find(sourceId, offset) {
    const passages = this.data.sources.find((source) => source.id === sourceId)?.passages ?? [];
    return passages.find((passage) => passage.end >= offset) ?? passages.at(-1);
  }

  // Returns the passages that it is in. One whose words were all deleted stays beside where they were.
  place(coding) {
    const passages = this.data.sources.find((source) => source.id === coding.source)?.passages ?? [];
    const inside = passages.filter((passage) => passage.start < coding.end && coding.start < passage.end);
    const own = inside.length ? inside : [this.find(coding.source, coding.start)].filter(Boolean);
    own.forEach((passage, n) => passage.codings.push({ coding, first: !n }));
    return own;
  }

  add(coding) {
    if (this.data.codings.some((known) => known.id === coding.id)) return;
    this.data.codings.push(coding);
    for (const passage of this.place(coding)) {
      this.label(passage);
      this.stripe(passage);
    }
  }

  label(passage) {
    const { node, start } = passage;
    passage.ranges.forEach((range) => coded.delete(range));
    passage.ranges = passage.codings.map(({ coding }) => {
      const [from, to] = [coding.start, coding.end].map((edge) => Math.max(edge - start, 0)).map((n) => (passage.source.points ? units(node.data, n) : Math.min(n, node.length)));
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      if (coding.verdict !== 2) coded.add(range);
      return range;
    });
    const chips = passage.codings.flatMap(({ coding, first }, n) => {
      const chip = first && this.chip(coding, this.codes.get(coding.code));
      if (!chip) return [];
      chip.onpointerenter = () => CSS.highlights.set("pointed", new Highlight(passage.ranges[n]));
      chip.onpointerleave = () => CSS.highlights.delete("pointed");
      return [chip];
    });
    passage.element.lastChild.replaceChildren(...chips);
    this.observer.observe(passage.element);
  }

  stripe(passage) {
    const margin = passage.element.children[2];
    const origin = margin.getBoundingClientRect().top;
    const stripes = passage.ranges.map((range, n) => {
      const { top, height } = range.getBoundingClientRect();
      const colour = this.codes.get(passage.codings[n].coding.code).colour;
      const stripe = make("i");
      Object.assign(stripe.style, { top: `${top - origin}px`, height: `${height}px`, left: `${(n % LANES) * 5}px`, background: colour });
      return stripe;
    });
    margin.replaceChildren(...stripes);
  }

  // The selected words, across passages too, as far as they lie in the source where they begin.
  selection() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    const range = selection.getRangeAt(0).cloneRange();
    const inText = (node) => this.passageAt(node)?.node === node;
    const quick = inText(range.startContainer) && inText(range.endContainer);
    const touched = quick ? [range.startContainer, range.endContainer].map((node) => this.passageAt(node)) : this.data.sources.flatMap((source) => source.passages).filter((passage) => range.intersectsNode(passage.node));
    const [first] = touched;
    if (!first) return null;
    const last = touched.findLast((passage) => passage.source === first.source);
    const offset = (passage, node, at, otherwise) => (passage.node === node ? passage.start + codePoints(node.data.slice(0, at)) : otherwise);
    const start = offset(first, range.startContainer, range.startOffset, first.start);
    const end = offset(last, range.endContainer, range.endOffset, last.end);
    const words = this.slice(first.source, start, end);
    return words.trim() ? { source: first.source.id, range, values: { start, end, words } } : null;
  }
}
