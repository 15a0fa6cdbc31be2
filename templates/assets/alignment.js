// A chain's strings, wrapped to the width of the page. Each stretch is drawn when it comes near the screen, so a
// chain of any length opens at once.
"use strict";

sitegen.Alignment = class {
  /** `describe` gives the lines that tell of one residue. */
  constructor(section, describe) {
    const [container, details] = [".alignment", ".residue"].map((name) => section.querySelector(name));
    Object.assign(this, { container, details, describe, position: 0 });
    this.cursor = sitegen.element("span", { className: "cursor" });
    this.watcher = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && this.fill(entry.target)),
      { rootMargin: "1000px" },
    );
    // A finger that moves is scrolling. Only a tap opens the details, and the next tap or scroll closes them.
    container.onpointermove = (event) => event.pointerType === "mouse" && this.pointAt(event);
    container.onpointerup = (event) => {
      if (event.pointerType !== "mouse" && !details.hidden) return this.hide();
      if (this.pointAt(event)) this.remember();
    };
    addEventListener("touchmove", () => this.hide(), { passive: true });
    addEventListener("pointerdown", (event) => container.contains(event.target) || this.hide());
    container.onpointerleave = (event) => event.pointerType === "mouse" && this.hide();
    container.onblur = () => this.hide();
    container.onkeydown = (event) => this.move(event);
    addEventListener("resize", () => container.clientWidth && this.width !== container.clientWidth && this.tracks && this.layOut());
    addEventListener("beforeprint", () => this.stretches?.forEach((stretch) => this.fill(stretch)));
  }

  /** Each track has a label, and gives a letter and a class for each position. The address may name a residue. */
  show(tracks, { sequence: { length }, isNew }) {
    const residue = Math.trunc(sitegen.option("residue"));
    const isAskedFor = residue > 0 && (isNew || residue !== this.remembered);
    Object.assign(this, { tracks, length, position: Math.min(this.position, length - 1), remembered: residue });
    this.layOut();
    if (!isAskedFor) return;
    this.container.focus({ preventScroll: true });
    this.goTo(residue - 1);
  }

  layOut() {
    const { element } = sitegen;
    const probe = element("code", {}, "0".repeat(100));
    this.container.replaceChildren(element("div", { className: "strings" }, element("div", {}, probe)));
    this.letterWidth = probe.getBoundingClientRect().width / 100;
    this.width = this.container.clientWidth;
    const longest = Math.max(...this.tracks.map((track) => track.label.length));
    const stacked = this.container.classList.toggle("stacked", this.width < 520); // labels above their rows
    this.labelWidth = stacked ? 0 : Math.min(40 + 7 * longest, Math.round(this.width * 0.33));
    this.perLine = Math.max(10, Math.floor((this.width - this.labelWidth) / this.letterWidth / 10) * 10);
    this.container.style.setProperty("--labels", `${this.labelWidth}px`);
    const lines = 1 + this.tracks.length + (stacked ? this.tracks.filter((track) => !track.minor).length : 0);
    const style = `min-height:${19 * lines + 6}px`;
    const count = Math.ceil(this.length / this.perLine);
    this.stretches = Array.from({ length: count }, () => element("div", { className: "strings", style }));
    this.container.replaceChildren(...this.stretches);
    this.watcher.disconnect();
    this.stretches.forEach((stretch) => this.watcher.observe(stretch));
    this.fill(this.stretches[0]);
    this.hide();
  }

  fill(stretch) {
    if (stretch.firstChild) return;
    const { element } = sitegen;
    const start = this.stretches.indexOf(stretch) * this.perLine;
    const stop = Math.min(start + this.perLine, this.length);
    let ruler = "";
    for (let at = start; at < stop; at += 10) ruler += String(at + 1).padEnd(10);
    stretch.append(element("div", { className: "minor" }, element("b"), element("code", {}, ruler.trimEnd())));
    for (const track of this.tracks) {
      const letters = element("code");
      for (let at = start; at < stop; at++) {
        const className = track.look?.(at) ?? "";
        if (letters.lastChild?.className !== className || className.includes("broken")) {
          letters.append(element("span", { className }));
        }
        letters.lastChild.textContent += track.letter(at);
      }
      const label = element("b", { title: track.label }, track.colour ? sitegen.swatch(track.colour) : "", track.label);
      stretch.append(element("div", { className: `${track.minor ? "minor" : ""} ${track.className ?? ""}` }, label, letters));
    }
  }

  pointAt(event) {
    const stretch = event.target.closest(".strings");
    const column = stretch && Math.floor((event.clientX - stretch.getBoundingClientRect().left - this.labelWidth) / this.letterWidth);
    const position = this.stretches.indexOf(stretch) * this.perLine + column;
    const isOnResidue = stretch && column >= 0 && column < this.perLine && position < this.length;
    if (isOnResidue) this.goTo(position, event.clientY);
    else this.hide();
    return isOnResidue;
  }

  remember() {
    this.remembered = this.position + 1;
    sitegen.remember({ residue: this.remembered });
  }

  move(event) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.perLine, ArrowDown: this.perLine };
    const step = { ...steps, Home: -this.length, End: this.length }[event.key];
    if (event.key === "Escape") this.hide();
    if (!step) return;
    event.preventDefault();
    this.goTo(this.position + (this.details.hidden && event.key in steps ? 0 : step));
    this.remember();
  }

  goTo(position, pointerY) {
    this.position = Math.max(0, Math.min(position, this.length - 1));
    const stretch = this.stretches[Math.floor(this.position / this.perLine)];
    this.fill(stretch);
    if (pointerY === undefined) stretch.scrollIntoView({ block: "nearest" });
    this.cursor.style.left = `${this.labelWidth + (this.position % this.perLine) * this.letterWidth}px`;
    stretch.append(this.cursor);
    this.details.replaceChildren(...this.describe(this.position).map((line) => sitegen.element("p", {}, ...line)));
    this.details.hidden = false;
    const mark = this.cursor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.details;
    const beside = [mark.right + 16, mark.left - 16 - width].find((left) => left > 0 && left + width < innerWidth - 16);
    const top = beside ? (pointerY ?? mark.top) : mark.bottom + 8;
    this.details.style.left = `${beside ?? 8}px`;
    this.details.style.top = `${Math.max(8, Math.min(top, innerHeight - height - 8))}px`;
  }

  hide() {
    this.cursor.remove();
    this.details.hidden = true;
  }
};
