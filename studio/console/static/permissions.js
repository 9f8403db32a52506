// What awaits a confirmation, and what agents may reach.

import { get, post } from "./api.js";
import { approval } from "./approval.js";
import { card, fill, h, note, toast } from "./dom.js";

const LISTS = {
  read_write: ["Folders that agents may change", "~/projects/app"],
  read_only: ["Folders that they may only read", "~/Documents"],
  blocked: ["Never read or changed", "~/Documents/taxes"],
  not_indexed: ["Kept out of the index of your documents", "~/Pictures"],
  allowed_domains: ["Sites that need no question", "example.com"],
  blocked_commands: ["Commands that are never run", "git push"],
};

export default async function permissions() {
  const waiting = h("div.stack");

  async function showWaiting(reply) {
    if (reply && !reply.pending.length) toast(reply.response);
    fill(waiting, (await get("/security/pending")).pending.map((each) => approval(each, showWaiting)));
  }

  const revoke = async () => toast((await post("/screen/stop")).message);
  const [{ workspace, file, policy }, screen] = await Promise.all([get("/security/policy"), get("/screen/status"), showWaiting()]);
  const counts = Object.entries(policy.confirmations).map(([what, count]) => `${what} ${count}`).join(", ");
  return h("div.page", {}, h("h1", {}, "Permissions"), waiting,
    note(`Agents can always work in ${workspace}. A change here holds from the next action.`),
    Object.keys(LISTS).map((name) => list(name, policy[name])),
    card("Confirmations", note(`At least: ${counts}. A delete always takes two. Change them in ${file}.`)),
    card("The screen", h("div.row", {},
      h("span.grow", {}, screen.control_until ? "In control of the desktop." : screen.watching ? "Watching." : "Neither watching nor in control."),
      h("button", { onclick: revoke }, "Stop and revoke"))));
}

function list(name, entries) {
  const [title, example] = LISTS[name];
  const items = h("ul.chips");
  const box = h("input", { placeholder: example, required: true, "aria-label": title });
  const show = (all) => fill(items, all.map((entry) => h("li", {}, h("code", {}, entry),
    h("button.quiet", { "aria-label": `Remove ${entry}`, onclick: () => change(entry, false) }, "×"))));

  async function change(entry, listed) {
    show((await post("/security/policy", { list: name, entry, listed })).policy[name]);
    box.value = "";
    box.focus();
  }

  return card(title, show(entries), h("form.row", { onsubmit: () => change(box.value.trim(), true) }, box, h("button", {}, "Add")));
}
