// What JARVIS knows: the facts, their history, their graph, and the wiki.

import { call, get, post } from "./api.js";
import { approval } from "./approval.js";
import { card, day, fill, h, note, tabs, tag, toast } from "./dom.js";
import { graph } from "./graph.js";
import { markdown } from "./markdown.js";

const MOST_SHOWN = 200;

export default async function memory(name) {
  const views = { facts, lately, timeline, graph: picture, wiki };
  const current = Object.hasOwn(views, name) ? name : "facts";
  const stats = await get("/memory/stats");
  return h("div.page", {}, h("h1", {}, "Memory"),
    note(`Facts: ${stats.facts} current, ${stats.closed_facts} no longer true. Turns that can be searched: ${stats.turns}.`),
    tabs("memory", Object.keys(views), current), await views[current]());
}

const nothing = () => note("Nothing yet. Say “remember that…” in the chat.");
const newest = (items) => items.slice(-MOST_SHOWN).reverse();
const more = (items) => items.length > MOST_SHOWN && note(`These are the newest ${MOST_SHOWN}. Search finds the rest.`);

async function facts() {
  const found = h("div.stack");
  const box = h("input", { type: "search", placeholder: "Search facts and conversations", "aria-label": "Search memory" });

  async function show() {
    const query = box.value.trim();
    if (!query) {
      const every = (await get("/memory/facts")).facts;
      return fill(found, every.length ? newest(every).map((each) => fact(each, show)) : nothing(), more(every));
    }
    const [known, said] = await Promise.all(["facts", "turns"].map((kind) => post("/memory/query", { query, kind, top_k: 10 })));
    const turn = (each) => h("p", {}, h("small", {}, `${day(each.time)}, ${each.speaker}: `), each.text.slice(0, 400));
    fill(found, known.notices.map(note), known.hits.map((each) => fact(each, show)),
      !known.hits.length && note("No fact matches."), said.hits.length > 0 && card("From conversations", said.hits.map(turn)));
  }

  await show();
  return h("div.stack", {}, h("form.row", { onsubmit: show, role: "search" }, box, h("button", {}, "Search")), found);
}

async function lately() {
  const list = h("div.stack");
  async function show() {
    const changed = (await get("/memory/recent")).facts.slice(0, MOST_SHOWN);
    fill(list, changed.length ? changed.map((each) => fact(each, show, true)) : nothing());
  }
  await show();
  return h("div.stack", {}, note("What was learned or ended in the last two weeks."), list);
}

function fact({ id, text, topic, valid_from, valid_to, rival }, refresh, isReviewed = false) {
  const drawer = h("div.drawer");

  async function source() {
    const { explanation, sources } = await get(`/memory/facts/${id}`);
    const link = (each) => h("a", { href: `#chat/${each.thread}` }, `The conversation of ${day(each.time)}`);
    fill(drawer, markdown(explanation), h("div.row", {}, sources.map(link)));
  }

  function edit() {
    const box = h("input", { value: text, required: true, "aria-label": "The fact" });
    const save = () => call("PATCH", `/memory/facts/${id}`, { text: box.value }).then(refresh);
    fill(drawer, h("form.row", { onsubmit: save }, box, h("button.primary", {}, "Save")));
    box.focus();
  }

  function follow(reply) {
    if (reply?.pending.length) return fill(drawer, approval(reply.pending[0], follow)).firstChild.focus();
    if (reply) toast(reply.response);
    return refresh();
  }

  const forget = async () => follow(await post("/chat", { message: `forget fact ${id}`, thread_id: "console-memory" }));
  const revise = (verdict) => () => post(`/memory/facts/${id}/revise`, { verdict }).then(refresh);
  const review = {
    "Still true": (rival || (isReviewed && valid_to)) && revise("true"),
    Ended: rival && revise("ended"),
    Wrong: isReviewed && !valid_to && revise("wrong"),
  };
  const buttons = Object.entries({ ...review, Source: source, Edit: !valid_to && edit, Forget: forget })
    .map(([label, onclick]) => onclick && h("button.quiet", { onclick }, label));
  return h("article.card.fact", {},
    h("div.row", {}, h("span.grow", {}, text), rival && tag("in doubt"), buttons),
    h("small", {}, `${topic.replace("_", " ")} · ${valid_to ? `until ${day(valid_to)}` : `since ${day(valid_from)}`}`), drawer);
}

async function timeline() {
  const every = (await get("/memory/facts?closed=true")).facts;
  const matters = new Map();
  for (const each of every) {
    const matter = `${each.subject === "owner" ? "You" : each.subject} · ${each.area || each.relation || "as you told me"}`;
    matters.set(matter, [...(matters.get(matter) ?? []), each]);
  }
  const entry = (each) => h(`li.${each.valid_to ? "closed" : "current"}`, {},
    h("small", {}, `${day(each.valid_from)} – ${each.valid_to ? day(each.valid_to) : "now"}`),
    h("div", {}, h("span", {}, each.text), " ", each.valid_to && tag("no longer true")));
  const inOrder = (some) => newest(some.sort((a, b) => new Date(a.valid_from) - new Date(b.valid_from)));
  // Those that have changed come first.
  const groups = newest([...matters]).sort(([, a], [, b]) => b.some((x) => x.valid_to) - a.some((x) => x.valid_to));
  const cards = groups.map(([matter, some]) => card(matter, h("ol.timeline", {}, inOrder(some).map(entry))));
  return h("div.stack", {}, cards.length ? cards : nothing(), more([...matters]));
}

async function picture() {
  const every = (await get("/memory/facts")).facts;
  return every.length ? graph(every) : nothing();
}

async function wiki() {
  const { folder, pages, notices } = await get("/memory/wiki");
  const page = (text) => h("section.card", {}, markdown(text.replace(/<!--.*?-->/gs, "")));
  return h("div.stack", {}, note(`These pages are in ${folder}. A line that you change there is a correction.`),
    notices.map(note), Object.values(pages).map(page));
}
