// Draws an interview's sources as passages, with their codings.
// JavaScript counts UTF-16 units and quotations count code points. This module converts between them.
import { makeElement } from "../ictalens/dom.js";

const STRIPE_LANES = 6;
const LANE_PIXELS = 5;
const DROPPED_VERDICT = 2;
const SURROGATE = /[\ud800-\udfff]/;

const passageOfElement = new WeakMap();
const codedWords = new Highlight();
CSS.highlights.set("coded", codedWords);

/** Tells whether a coding was dropped when the coders settled a disagreement. */
export function isDropped(coding) {
  return coding.verdict === DROPPED_VERDICT;
}

/** Writes seconds as minutes and seconds, such as 12:05. */
function clockText(seconds) {
  const sign = seconds < 0 ? "-" : "";
  const whole = Math.floor(Math.abs(seconds));
  return `${sign}${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Cuts a source's text between two offsets in code points. */
function sliceSource(source, start, end) {
  if (source.codePoints) return source.codePoints.slice(start, end).join("");
  return source.text.slice(start, end);
}

/** Converts an offset in a source, in code points, to the nearest offset in a passage's text node, in units. */
function toNodeOffset(passage, sourceOffset) {
  const points = Math.max(sourceOffset - passage.start, 0);
  if (!passage.source.codePoints) return Math.min(points, passage.node.length);
  return [...passage.node.data].slice(0, points).join("").length;
}

/** Converts an offset in a passage's text node, in units, to an offset in its source, in code points. */
function toSourceOffset(passage, nodeOffset) {
  return passage.start + [...passage.node.data.slice(0, nodeOffset)].length;
}

/** Draws a source, and gives each of its passages its elements. */
function drawSource(source) {
  // Units and code points differ only in a text that has surrogate pairs, so only such a text is split.
  source.codePoints = SURROGATE.test(source.text) ? [...source.text] : null;
  const section = makeElement("section", {}, makeElement("h2", {}, source.heading));
  let previousQuestion = null;
  for (const passage of source.passages) {
    if (passage.question && passage.question !== previousQuestion) {
      section.append(makeElement("h3", { className: "note" }, passage.question));
    }
    previousQuestion = passage.question;
    section.append(drawPassage(source, passage));
  }
  return section;
}

/** Draws a passage in four columns: who spoke and when, the words, the codes' stripes, and their chips. */
function drawPassage(source, passage) {
  const time = passage.clock == null ? "" : clockText(passage.clock);
  passage.source = source;
  passage.codings = [];
  passage.ranges = [];
  passage.node = new Text(sliceSource(source, passage.start, passage.end));
  passage.who = makeElement("div", { className: "who" }, [passage.speaker, time].join(" ").trim());
  passage.stripes = makeElement("div", { className: "stripes" });
  passage.chips = makeElement("div", { className: "chips" });
  const words = makeElement("p", { className: "words" }, passage.node);
  passage.element = makeElement("div", { className: "passage" }, passage.who, words, passage.stripes, passage.chips);
  passageOfElement.set(passage.element, passage);
  return passage.element;
}

/** Makes the range of the words that a coding covers within one passage. */
function rangeOf(passage, coding) {
  const range = new Range();
  range.setStart(passage.node, toNodeOffset(passage, coding.start));
  range.setEnd(passage.node, toNodeOffset(passage, coding.end));
  return range;
}

/** A CodedText shows the server's `data` in a container. `makeChip` makes the margin's label for a coding. */
export class CodedText {
  constructor(container, data, makeChip) {
    this.data = data;
    this.makeChip = makeChip;
    this.codes = new Map(data.codes.map((code) => [code.id, code]));
    this.passages = data.sources.flatMap((source) => source.passages);
    // Stripes need the text's layout, so they are drawn only for passages that are near the screen.
    this.observer = new IntersectionObserver((entries) => this.stripeVisible(entries), { rootMargin: "600px" });

    codedWords.clear();
    container.replaceChildren(...data.sources.map(drawSource));
    if (!data.sources.length) {
      const advice = "There is nothing to code yet. Hold the interview, or import its transcript.";
      container.append(makeElement("p", {}, advice));
    }
    const codedPassages = new Set(data.codings.flatMap((coding) => this.attach(coding)));
    for (const passage of codedPassages) this.drawCodings(passage);
    for (const mark of data.marks) this.drawQuickCode(mark);
  }

  /** Tags the passage that was being spoken when the interviewer made a quick code. */
  drawQuickCode(mark) {
    const code = this.codes.get(mark.code);
    const spoken = this.passages.findLast((passage) => passage.clock !== null && passage.clock <= mark.clock);
    if (code && spoken) spoken.who.append(makeElement("span", { className: "tag" }, `quick code: ${code.name}`));
  }

  passageAt(node) {
    const element = node instanceof Element ? node : node.parentElement;
    return passageOfElement.get(element.closest(".passage"));
  }

  passagesOf(sourceId) {
    return this.data.sources.find((source) => source.id === sourceId)?.passages ?? [];
  }

  /** Finds the passage of a source that reaches an offset, or else its last one. */
  passageNear(sourceId, offset) {
    const passages = this.passagesOf(sourceId);
    return passages.find((passage) => passage.end >= offset) ?? passages.at(-1);
  }

  /** Records a coding on the passages that it covers, and returns them. */
  attach(coding) {
    const isCovered = (passage) => passage.start < coding.end && coding.start < passage.end;
    const covered = this.passagesOf(coding.source).filter(isCovered);
    if (!covered.length) {
      // A coding whose words were all deleted stays beside where they were.
      const nearest = this.passageNear(coding.source, coding.start);
      if (nearest) covered.push(nearest);
    }
    for (const passage of covered) passage.codings.push({ coding, beginsHere: passage === covered[0] });
    return covered;
  }

  /** Shows a coding that has just been made, unless it is shown already. */
  add(coding) {
    if (this.data.codings.some((known) => known.id === coding.id)) return;
    this.data.codings.push(coding);
    for (const passage of this.attach(coding)) {
      this.drawCodings(passage);
      this.drawStripes(passage);
    }
  }

  /** Highlights a passage's coded words, and puts a chip beside it for each coding that begins in it. */
  drawCodings(passage) {
    for (const range of passage.ranges) codedWords.delete(range);
    passage.ranges = [];
    const chips = [];
    for (const { coding, beginsHere } of passage.codings) {
      const range = rangeOf(passage, coding);
      passage.ranges.push(range);
      if (!isDropped(coding)) codedWords.add(range);
      if (!beginsHere) continue;
      const chip = this.makeChip(coding, this.codes.get(coding.code));
      chip.onpointerenter = () => CSS.highlights.set("pointed", new Highlight(range));
      chip.onpointerleave = () => CSS.highlights.delete("pointed");
      chips.push(chip);
    }
    passage.chips.replaceChildren(...chips);
    this.observer.observe(passage.element);
  }

  stripeVisible(entries) {
    for (const entry of entries) {
      if (entry.isIntersecting) this.drawStripes(passageOfElement.get(entry.target));
    }
  }

  /** Draws a stripe in the code's colour beside the lines that each coding covers. */
  drawStripes(passage) {
    const marginTop = passage.stripes.getBoundingClientRect().top;
    const stripes = passage.ranges.map((range, index) => {
      const { top, height } = range.getBoundingClientRect();
      const stripe = makeElement("i");
      stripe.style.top = `${top - marginTop}px`;
      stripe.style.height = `${height}px`;
      stripe.style.left = `${(index % STRIPE_LANES) * LANE_PIXELS}px`;
      stripe.style.background = this.codes.get(passage.codings[index].coding.code).colour;
      return stripe;
    });
    passage.stripes.replaceChildren(...stripes);
  }

  /** Has the stripes drawn again once the lines have moved. Observing a passage anew makes the observer report it. */
  refreshStripes() {
    for (const passage of this.passages) {
      if (!passage.ranges.length) continue;
      this.observer.unobserve(passage.element);
      this.observer.observe(passage.element);
    }
  }

  /** Lists the passages that a range touches. If both its ends are in words, only their two passages are listed. */
  passagesTouchedBy(range) {
    const first = this.passageAt(range.startContainer);
    const last = this.passageAt(range.endContainer);
    if (first?.node === range.startContainer && last?.node === range.endContainer) return [first, last];
    return this.passages.filter((passage) => range.intersectsNode(passage.node));
  }

  /** Describes the selected words, as far as they lie in the source where they begin. No words give null. */
  selectedWords() {
    const selection = getSelection();
    if (selection.isCollapsed) return null;
    const range = selection.getRangeAt(0).cloneRange();
    const touched = this.passagesTouchedBy(range);
    if (!touched.length) return null;
    const first = touched[0];
    const last = touched.findLast((passage) => passage.source === first.source);
    const start = first.node === range.startContainer ? toSourceOffset(first, range.startOffset) : first.start;
    const end = last.node === range.endContainer ? toSourceOffset(last, range.endOffset) : last.end;
    const words = sliceSource(first.source, start, end);
    if (!words.trim()) return null;
    return { sourceId: first.source.id, range, values: { start, end, words } };
  }
}
