// Markdown as elements. HTML stays text, an image is never loaded, and a link shows where it leads.

import { post } from "./api.js";
import { h, table, toast } from "./dom.js";
import { Lexer, walkTokens } from "./marked.vendor.js";

const LONGEST = 100_000;
const EMPHASIS = ["em", "strong", "del", "escape"];

/** With `exact`, marks of emphasis stay as they are, since they may be part of a name or a command. */
export function markdown(text, exact = false) {
  const keepMarks = (token) => EMPHASIS.includes(token.type) && Object.assign(token, { type: "kept", tokens: [] });
  try {
    const tokens = text.length <= LONGEST && Lexer.lex(text, { gfm: true, breaks: true });
    if (tokens && exact) walkTokens(tokens, keepMarks);
    if (tokens) return h("div.prose", {}, all(tokens));
  } catch {
    // It is nested too deeply.
  }
  return h("div.prose.plain", {}, text);
}

const isCited = (token, before) => token.type === "codespan" && /^\[\d+\] $/.test(before?.raw);
const all = (tokens) => tokens.map((token, at) => (isCited(token, tokens[at - 1]) ? source(token.text) : one(token)));

function source(path) {
  const onclick = async () => toast((await post("/documents/open", { file: path })).message);
  return h("button.source", { type: "button", title: "Open this file", onclick }, path);
}

function one(token) {
  const inside = () => (token.tokens ? all(token.tokens) : token.text);
  const cells = (row) => row.map((cell) => all(cell.tokens));
  switch (token.type) {
    case "space": return null;
    case "text": case "escape": return inside();
    case "paragraph": return h("p", {}, inside());
    case "heading": return h("h3", {}, inside());
    case "strong": case "em": case "del": case "blockquote": return h(token.type, {}, inside());
    case "br": case "hr": return h(token.type);
    case "codespan": return h("code", {}, token.text);
    case "code": return h("pre", { tabindex: 0 }, token.lang === "diff" ? diff(token.text) : token.text);
    case "list": return h(token.ordered ? "ol" : "ul", { start: token.start || null }, all(token.items));
    case "list_item": return h("li", {}, inside());
    case "table": return table(cells(token.header), token.rows.map(cells), "");
    case "link": return link(token);
    default: return token.block ? h("p.plain", {}, token.raw.trim()) : token.raw;
  }
}

function link({ href, text, raw }) {
  if (!/^https?:\/\//i.test(href)) return href === `mailto:${text}` ? text : raw;
  const anchor = h("a", { href, target: "_blank", rel: "noopener noreferrer" }, href);
  return text === href ? anchor : [`${text} (`, anchor, ")"];
}

function diff(text) {
  const kind = (line) => (/^(\+\+\+|---|@@)/.test(line) ? "place" : ({ "+": "added", "-": "removed" }[line[0]] ?? ""));
  return text.split("\n").map((line) => h(`span.line.${kind(line)}`, {}, `${line}\n`));
}
