// Loads the blocks that sitegen/site/chain_data.py writes, and spells their numbers.
"use strict";

(() => {
  const UNDEFINED = -(2 ** 31);
  const SCALE = 1e5;
  const received = new Map();
  const loaded = new Map();
  window.sitegenData = (name, text) => received.set(name, text);

  function decode(text) {
    if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return bytes;
  }

  /** By code point, as the chains are sorted; JavaScript's own < compares UTF-16 units. */
  const sortable = (id) => Array.from(id, (letter) => letter.codePointAt(0).toString(16).padStart(6, "0")).join("");

  let index;
  const partsIndex = () => (index ??= sitegen.script("chains/parts.js").then(() => received.get("parts")));

  async function unpack(name) {
    const path = `chains/${name}.js`;
    await sitegen.script((await partsIndex()).files[path] ?? path);
    const stream = new Response(decode(received.get(name))).body.pipeThrough(new DecompressionStream("gzip"));
    received.delete(name);
    const buffer = await new Response(stream).arrayBuffer();
    let at = new Uint8Array(buffer).indexOf(10) + 1;
    const head = JSON.parse(new TextDecoder().decode(buffer.slice(0, at)));
    const arrays = {};
    for (const [key, itemSize, size] of head.arrays) {
      arrays[key] = new (itemSize === 1 ? Uint8Array : Int32Array)(buffer.slice(at, (at += itemSize * size)));
    }
    return { facts: head.facts, arrays };
  }

  async function pieces(name) {
    return Promise.all((await partsIndex()).parts.map((part) => unpack(`${part}/${name}`)));
  }

  /** Arrays of the pieces as one. A piece may have none, and its rows then get `fill`. */
  function joined(arrays, sizes, fill) {
    const whole = new Int32Array(sizes.reduce((sum, size) => sum + size, 0)).fill(fill);
    arrays.reduce((start, array, at) => (whole.set(array ?? [], start), start + sizes[at]), 0);
    return whole;
  }

  function sorted(name, texts) {
    const numberIn = (text) => Number(text.replace("−", "-").replaceAll(",", ""));
    if (sitegen.config.numeric?.includes(name)) return texts.sort((a, b) => numberIn(a) - numberIn(b));
    if (!texts.some((text) => /[\ud800-\udfff]/.test(text))) return texts.sort();
    return texts.sort((a, b) => (sortable(a) < sortable(b) ? -1 : 1));
  }

  /** Each part has codes of its own, so they are given anew. `rows` tells where each chain stands among the parts'. */
  function joinedList(pieces) {
    if (pieces.length === 1) return pieces[0];
    const [facts, arrays, sizes] = [{}, {}, pieces.map((piece) => piece.arrays.chain.length)];
    for (const name of new Set(pieces.flatMap((piece) => Object.keys(piece.facts)))) {
      facts[name] = sorted(name, [...new Set(pieces.flatMap((piece) => piece.facts[name] ?? []))]);
      const codes = new Map(facts[name].map((text, code) => [text, code]));
      const recoded = pieces.map((piece) => piece.arrays[name]?.map((code) => codes.get(piece.facts[name][code]) ?? -1));
      arrays[name] = joined(recoded, sizes, -1);
    }
    const rows = new Int32Array(arrays.chain.length);
    arrays.chain.forEach((code, row) => (rows[code] = row));
    for (const [name, array] of Object.entries(arrays)) arrays[name] = rows.map((row) => array[row]);
    return { facts, arrays, rows };
  }

  async function joinedScores(pieces) {
    const [{ rows }, sizes, arrays] = [await sitegen.list(), pieces.map((piece) => piece.facts), {}];
    for (const { name, number } of sitegen.config.methods) {
      for (const [key, kind, fill] of [[number, "scores", UNDEFINED], [`counted${number}`, "counted", 0]]) {
        const array = joined(pieces.map((piece) => piece.arrays[`${kind}/${name}`]), sizes, fill);
        arrays[key] = rows?.map((row) => array[row]) ?? array;
      }
    }
    return { arrays };
  }

  function once(name, load) {
    if (!loaded.has(name)) loaded.set(name, load());
    return loaded.get(name);
  }

  Object.assign(sitegen, {
    config: JSON.parse(document.getElementById("config").textContent),

    views: {},

    data: (name) => once(name, () => unpack(name)),

    /** Every chain's facts. */
    list: () => once("list", () => pieces("list").then(joinedList)),

    /** One measure for the rows of that list, by the numbers of the page's methods. */
    scores: (name) => once(name, () => pieces(name).then(joinedScores)),

    /** The block that would hold a chain, or null. */
    async blockOf(id) {
      const { parts, blocks } = await partsIndex();
      if (parts.length === 1) {
        // Its chains are in order, so the long list of them all is not needed.
        const block = blocks.findLast(([, , first]) => sortable(first) <= sortable(id));
        return block ? sitegen.data(block[0]) : null;
      }
      const { facts, rows } = await sitegen.list();
      const row = rows[facts.chain.indexOf(id)] ?? -1;
      return row < 0 ? null : sitegen.data(blocks.findLast(([, first]) => first <= row)[0]);
    },

    UNDEFINED,

    /** Scores come as whole numbers, cut after their fifth decimal. This gives the four decimals of the CSV files. */
    score: (whole) => (whole === UNDEFINED ? null : Math.round(whole / 10) / 1e4),

    spelled(whole, decimals) {
      if (whole === UNDEFINED) return "–";
      const rounded = Math.round(Math.abs(whole) / (SCALE / 10 ** decimals));
      return (whole < 0 && rounded ? "−" : "") + (rounded / 10 ** decimals).toFixed(decimals);
    },

    /** A chain's fact as the pages spell it. */
    fact(name, text) {
      if (!text) return "–";
      if (name === "novel") return text === "true" ? "yes" : "no";
      return name === "resolution" ? Number(text).toFixed(2) : text;
    },

    /** What follows # in the address, in parts; a mistyped one is taken as it stands. */
    address() {
      return location.hash.slice(1).split("?")[0].split("/").map((part) => {
        try {
          return decodeURIComponent(part);
        } catch {
          return part;
        }
      });
    },

    /** What follows ? there: how the page is set. */
    options: () => new URLSearchParams(location.hash.split("?")[1]),

    option: (name) => sitegen.options().get(name),

    /** Put options into the address, each as a value or a list of them. Null takes one away. */
    remember(changes) {
      const options = sitegen.options();
      for (const [name, values] of Object.entries(changes)) {
        options.delete(name);
        for (const value of [values ?? []].flat()) options.append(name, value);
      }
      history.replaceState(null, "", location.hash.split("?")[0] + (String(options) && `?${options}`));
    },

    unavailable: "The data could not be loaded. Reload the page, or use the CSV files on the download page.",
  });
})();
