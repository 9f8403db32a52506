// Conversations.

import { call, conversation, events, get } from "./api.js";
import { approval } from "./approval.js";
import { day, fill, h, note, outcome } from "./dom.js";
import { markdown } from "./markdown.js";

const STARTERS = ["What do you know about me?", "Set a timer for 30 minutes", "List my reminders"];

export default async function chat(name) {
  let thread = name || crypto.randomUUID();
  let running = null;
  const log = h("div.log", { role: "log", "aria-label": "Messages" });
  const questions = h("div.questions");
  const list = h("nav.threads", { "aria-label": "Conversations" });
  const scroller = h("div.scroller", {}, log, questions);
  const box = h("textarea", { rows: 1, placeholder: "Ask JARVIS", "aria-label": "Message", autofocus: true, onkeydown });
  const button = h("button.primary", {}, "Send");
  const toEnd = () => (scroller.scrollTop = scroller.scrollHeight);

  function onkeydown(event) {
    if (event.key === "Escape") running?.abort();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    return running || send(box.value);
  }

  async function send(message) {
    if (!message.trim()) return;
    log.querySelector(".welcome")?.remove();
    const reply = new Bubble();
    log.append(owners(message), reply.element);
    fill(questions);
    [running, box.value, button.textContent] = [new AbortController(), "", "Stop"];
    toEnd();
    try {
      for await (const [kind, data] of events("POST", "/chat/stream", { message, thread_id: thread }, running.signal)) {
        const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
        if (kind === "done") finish(reply, data);
        else reply.take(kind, data);
        if (isAtEnd) toEnd();
      }
      if (reply.isOpen) reply.fail("JARVIS stopped in mid-reply. Ask again.");
    } catch (error) {
      reply.fail(running.signal.aborted ? "Stopped." : error.message);
      if (!running.signal.aborted) box.value ||= message;
    } finally {
      [running, button.textContent] = [null, "Send"];
    }
    if (log.isConnected) history.replaceState(null, "", `#chat/${thread}`);
    dispatchEvent(new Event("changed"));
    await listThreads();
  }

  function finish(bubble, reply) {
    bubble.finish(reply);
    ask(reply.pending);
  }

  function ask(pending) {
    fill(questions, pending.map((each) => approval(each, answered)));
  }

  async function answered(reply) {
    if (!reply) return load();
    if (reply.pending.length) ask(reply.pending);
    else finish(new Bubble(log), reply);
    (questions.firstChild ?? box).focus();
    toEnd();
  }

  async function load() {
    const [found, { pending }] = await Promise.all([get(conversation(thread)), get("/security/pending")]);
    thread = found.thread_id;
    const open = pending.filter((each) => each.thread_id === thread);
    const isOpen = (message) => open.some((each) => message.text.startsWith(each.preview));
    fill(log, found.messages.filter((each) => !isOpen(each)).map(past));
    ask(open);
  }

  async function erase({ thread_id, title }) {
    if (!confirm(`Erase “${title}” for good?`)) return;
    await call("DELETE", conversation(thread_id));
    if (thread_id === thread) location.hash = "#chat";
    await listThreads();
  }

  async function listThreads() {
    const { threads } = await get("/threads");
    const item = (each) => h("div.thread", {},
      h("a", { href: `#chat/${each.thread_id}`, "aria-current": each.thread_id === thread && "page" },
        h("span", {}, each.title), h("small", {}, day(each.updated_at))),
      h("button.quiet", { "aria-label": `Erase ${each.title}`, onclick: () => erase(each) }, "×"));
    fill(list, threads.length ? threads.map(item) : note("No conversations yet."));
  }

  const starters = STARTERS.map((text) => h("button", { onclick: () => send(text) }, text));
  fill(log, h("div.welcome", {}, h("img", { src: "/console/mark.svg", alt: "" }), h("h1", {}, "At your service."),
    h("div.row", {}, starters)));
  await Promise.all([listThreads(), name && load()]);
  requestAnimationFrame(toEnd);
  const isWide = matchMedia("(min-width: 761px)").matches;
  return h("div.chat", {},
    h("aside", {}, h("a.button", { href: "#chat" }, "New conversation"),
      h("details", { open: isWide }, h("summary", {}, "Earlier"), list)),
    h("div.talk", {}, scroller,
      h("form.composer", { onsubmit: () => (running ? running.abort() : send(box.value)) }, box, button)));
}

const owners = (text) => h("div.message.owner.plain", {}, text);
const byline = (agent, model) => h("small.byline", {}, [agent, model === "none" ? "" : model].filter(Boolean).join(" · "));

function past({ origin, text, agent, model }) {
  if (origin === "owner") return owners(text);
  if (origin === "pasted") return h("details.message.owner", {}, h("summary", {}, "Attached text"), h("pre", {}, text));
  return h("div.message", {}, markdown(text), byline(agent, model));
}

/** A reply as it streams in. */
class Bubble {
  text = "";
  isOpen = true;
  notices = new Set();

  constructor(parent) {
    [this.actions, this.body, this.foot] = [h("div.actions"), h("div"), h("div")];
    this.element = h("div.message", { "aria-busy": "true" }, this.actions, this.body, this.foot);
    parent?.append(this.element);
  }

  take(kind, data) {
    if (kind === "action") this.actions.append(action(data));
    if (kind === "notice") this.notice(data.text);
    if (kind !== "token" && kind !== "replace") return;
    this.text = (kind === "token" ? this.text : "") + data.text;
    fill(this.body, markdown(this.text));
  }

  notice(text) {
    if (!this.notices.has(text)) this.foot.append(h("p.note.plain", {}, text));
    this.notices.add(text);
  }

  finish(reply) {
    fill(this.actions, reply.actions.map(action));
    fill(this.body, !reply.pending.length && markdown(reply.response));
    reply.notices.forEach((each) => this.notice(each));
    if (!reply.pending.length) {
      const line = byline(reply.agent_used, reply.model_used + (reply.mode === "online" ? " (cloud)" : ""));
      line.append(...reply.mood.map((each) => ` · ${each}`), " · ", h("a", { href: `#runs/${reply.thread_id}` }, "run"));
      this.foot.append(line);
    }
    this.fail(reply.error);
  }

  fail(why) {
    if (why) this.foot.append(h("p.error", { role: "alert" }, why));
    this.isOpen = false;
    this.element.removeAttribute("aria-busy");
    if (!this.element.textContent) this.element.remove();
  }
}

function action({ tool, arguments: given, outcome: word }) {
  const first = [Object.values(given)[0] ?? ""].flat().join(", ");
  return h("div.action", {}, outcome(word), h("code", {}, tool), h("span", {}, first.slice(0, 120)));
}
