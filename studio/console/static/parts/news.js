// A reminder or a report that has arrived. It stays, in every tab, until it is dismissed.

import { call, post } from "./api.js";
import { Button, chatAddress, html } from "./ui.js";

export function News({ item: { number, kind, message, thread_id }, isShort }) {
  return html`<div class="toast news">
    <span class="grow plain">${isShort || thread_id ? message.split("\n")[0] : message}</span>
    ${kind === "reminder" && html`<${Button} class="quiet" onClick=${() => post(`/console/news/${number}/snooze`)}>Snooze 10 min<//>`}
    ${kind === "update" && message.includes("\n") && html`<a href="#settings">What's new</a>`}
    ${thread_id && html`<a href=${chatAddress(thread_id)}>Open</a>`}
    <${Button} class="quiet" aria-label="Dismiss" onClick=${() => call("DELETE", `/console/news/${number}`)}>×<//>
  </div>`;
}
