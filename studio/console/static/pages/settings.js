// The settings in config.toml.

import { post } from "../parts/api.js";
import { useGet } from "../parts/state.js";
import { Button, Card, Loaded, Note, Page, Problem, html, inWords, toast } from "../parts/ui.js";
import { useState } from "../vendor/preact.js";

const CHOSEN_ELSEWHERE = ["receptionist", "orchestrator", "specialist_code", "embedding"].map((each) => `models.${each}`);
const sectionOf = ({ name }) => (name.includes(".") ? name.split(".")[0] : "general");

export function Settings() {
  const [found, [words, setWords]] = [useGet("/settings"), useState("")];
  const fits = ({ name, description }) => !CHOSEN_ELSEWHERE.includes(name) && inWords(`${name} ${description}`).toLowerCase().includes(inWords(words).trim().toLowerCase());
  return html`<${Page} title="Settings"><${Loaded} from=${found}>${({ file, settings }) => html`
    <${Note}>Each change is saved at once in ${file}. <a href="#models">Models</a>, <a href="#setup/mail">mail</a> and <a href="#setup/calendar">calendars</a> have pages of their own.<//>
    <${Updates} />
    <input type="search" placeholder="Search" aria-label="Search settings" value=${words} onInput=${(event) => setWords(event.target.value)} />
    ${[...Map.groupBy(settings.filter(fits), sectionOf)].map(([name, some]) => html`<details class="card" key=${name} open=${Boolean(words) || name === "persona"}>
      <summary><h2>${name}</h2></summary>${some.map((each) => html`<${Setting} key=${each.name} ...${each} saved=${found.reload} />`)}</details>`)}
    ${!settings.some(fits) && html`<${Note}>No setting has those words.<//>`}`}<//><//>`;
}

function Updates() {
  const found = useGet("/updates");
  const check = () => post("/updates/check").then(({ available }) => available || toast("There is nothing newer.")).finally(found.reload);
  const install = () => post("/updates/install").then(() => toast("Installing. JARVIS restarts when it is ready."));
  return html`<${Loaded} from=${found}>${({ installed, available, notes, problem, has_feed }) => html`<${Card} title="JARVIS ${installed}"
    tools=${has_feed && html`<${Button} class="quiet" onClick=${check}>Check for updates<//>`}>
    ${!has_feed && html`<${Note}>To get updates, give a feed and its key under "updates" below.<//>`}
    ${available && html`<p class="plain">${available} is out.${"\n"}${notes}</p><div><${Button} class="primary" onClick=${install}>Install it<//></div>`}
    <${Problem} error=${problem} /><//>`}<//>`;
}

function Setting({ name, value, description, choices, variable, saved }) {
  const [error, setError] = useState();
  const save = (read) => ({
    id: name,
    disabled: Boolean(variable),
    onChange: ({ target }) => post("/settings", { name, value: read(target) }).then(() => (setError(null), saved()), setError),
  });
  let input = html`<input ...${save((each) => each.value)} defaultValue=${value} />`;
  if (choices.length) input = html`<select ...${save((each) => each.value)}>${choices.map((each) => html`<option selected=${each === value}>${each}</option>`)}</select>`;
  else if (typeof value === "boolean") input = html`<input ...${save((each) => each.checked)} type="checkbox" defaultChecked=${value} />`;
  else if (typeof value === "number") input = html`<input ...${save((each) => each.value && Number(each.value))} type="number" step="any" defaultValue=${value} />`;
  else if (Array.isArray(value)) input = html`<textarea ...${save((each) => each.value.split("\n").filter(Boolean))} rows="2" defaultValue=${value.join("\n")} />`;
  const why = variable ? ` ${variable} is set, and wins.` : Array.isArray(value) ? " One on each line." : "";
  return html`<div class="setting"><label for=${name}><code>${name.split(".").at(-1)}</code><small>${description + why}</small></label>${input}<${Problem} error=${error} /></div>`;
}
